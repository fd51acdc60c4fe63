"""What the CRF sees of each token. Saved models depend on these names."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence

import numpy as np

from seqtag.text.sentence import Tokens

Features = list[dict[str, float]]

_SUFFIXES = ("ing", "ogy", "ed", "s", "ly", "ion", "tion", "ity")
_SPELLINGS = ("word=", "start=", "end=")
_DIGIT = re.compile(r"\d")
_REPEATS = re.compile(r"(.)\1+")
_LEAST_POSTERIOR = 0.05


def ordinary(tokens: Tokens, rich: bool, shape: bool = True) -> Features:
    """Table 1's word and orthography features; CRFsuite adds its transitions.

    `rich` adds affixes and the neighbouring words. Without `shape`, no feature marks capitals or
    digits: what those signal can differ between domains, and the states can carry it instead.
    """
    features = []
    for token in tokens:
        lower = token.lower()
        names = ["bias", f"word={token}"]
        names += [f"suffix={suffix}" for suffix in _SUFFIXES if token.endswith(suffix)]
        if shape and token[:1].isupper():
            names.append("capitalised")
        if shape and _DIGIT.search(token):
            names.append("digit")
        if shape and rich:
            names.append(f"shape={_shape(token)}")
        if rich:
            names.append(f"start={lower[:2]}")
            names += [f"end={lower[-n:]}" for n in (1, 2, 3, 4) if n < len(lower)]
        features.append(dict.fromkeys(names, 1.0))
    if rich:
        add_column(features, "lower", [token.lower() for token in tokens], 1)
    return features


def forget_words(features: Features, tokens: Tokens, kept: Container[str]) -> None:
    """Removes the features that spell any part of a token which is not to be `kept`."""
    for t, token in enumerate(tokens):
        if token not in kept:
            own = features[t].items()
            features[t] = {name: x for name, x in own if not name.startswith(_SPELLINGS)}
            for offset in (offset for offset in (-1, 0, 1) if 0 <= t - offset < len(tokens)):
                features[t - offset].pop(f"lower{offset:+}={token.lower()}", None)


def _shape(token: str) -> str:
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in token
    )
    return _REPEATS.sub(r"\1", "".join(kinds))[:6]


def add_column(features: Features, name: str, values: Sequence[object], window: int) -> None:
    """Gives each token its own value, and those of `window` neighbours on each side."""
    for t, token in enumerate(features):
        for offset in range(-window, window + 1):
            value = values[t + offset] if 0 <= t + offset < len(values) else ""
            token[f"{name}{offset:+}={value}"] = 1.0


def add_pairs(features: Features, name: str, values: Sequence[str]) -> None:
    """Gives each token its value joined with the one before, and with the one after."""
    padded = ["", *values, ""]
    for t, token in enumerate(features):
        token[f"{name}<={padded[t]} {padded[t + 1]}"] = 1.0
        token[f"{name}>={padded[t + 1]} {padded[t + 2]}"] = 1.0


def add_posteriors(features: Features, name: str, posteriors: np.ndarray) -> None:
    """Gives each token its likely states, weighted by their probabilities [tokens, states]."""
    # Fading in from the threshold keeps a rounding error from switching a feature on or off.
    weights = np.minimum(posteriors, 2 * (posteriors - _LEAST_POSTERIOR))
    for t, state in zip(*np.nonzero(weights > 0), strict=True):
        features[t][f"{name}~{state}"] = float(weights[t, state])


def add_vectors(features: Features, name: str, vectors: np.ndarray) -> None:
    """Gives each token a real-valued feature for each of its `vectors` [tokens, dimensions]."""
    names = [f"{name}~{i}" for i in range(vectors.shape[1])]
    for token, vector in zip(features, vectors.tolist(), strict=True):
        token.update(zip(names, vector, strict=True))
