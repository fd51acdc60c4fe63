"""Decoding one sentence under a linear-chain CRF's scores, and the probability of what is found."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqtag.tagging.recursions import best_path, forward_backward
from seqtag.text import schemes

ILLEGAL = -1e30


class CRFScores(NamedTuple):
    """A linear-chain CRF's scores for one sentence of T tokens, with K tags.

    A choice that IOB2 forbids scores `ILLEGAL`, or near enough.

    Attributes:
        emissions: The score of each tag at each token. [T, K]
        transitions: The score of tag j at token t - 1 followed by k at token t. [T, K, K], or
            [1, K, K] if it is the same at every token.
    """

    emissions: np.ndarray
    transitions: np.ndarray


class Decoded(NamedTuple):
    """A sentence's tags and, if asked for, the probability of the span that each token is in."""

    tags: list[str]
    confidence: Sequence[float] = ()


def penalties(tags: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """What to add to the first token's emissions [K] and to the transitions [K, K]."""
    first, pairs = schemes.allowed_transitions(tags)
    return np.where(first, 0.0, ILLEGAL), np.where(pairs, 0.0, ILLEGAL)


def decode(scores: CRFScores, tags: Sequence[str], confidence: bool) -> Decoded:
    """The best of `tags` for each token, with its span's probability if `confidence` is wanted."""
    path = best_path(*scores)
    chances = span_probabilities(*scores, path, tags).tolist() if confidence else ()
    return Decoded([tags[k] for k in path.tolist()], chances)


def stitch(windows: Sequence[tuple[int, Decoded]], overlap: int, has_spans: bool) -> Decoded:
    """Joins (start, window) pairs near the middle of each overlap, outside any span."""
    if len(windows) == 1:
        return windows[0][1]
    tags: list[str] = []
    confidence: list[float] = []
    for start, window in windows:
        seam = 0
        if start:
            seam = min(
                range(overlap),
                key=lambda i: (
                    has_spans and "I" in (tags[start + i][0], window.tags[i][0]),
                    abs(i - overlap // 2),
                ),
            )
        tags[start + seam :] = window.tags[seam:]
        confidence[start + seam :] = window.confidence[seam:]
    return Decoded(schemes.convert(tags) if has_spans else tags, confidence)


def span_probabilities(
    emissions: np.ndarray, transitions: np.ndarray, path: np.ndarray, tags: Sequence[str]
) -> np.ndarray:
    """For each token in a span of the IOB2 `path`, the probability of that exact span; else 0.

    It sums over every path that has the span's tags and does not carry the span on after them.
    """
    result = np.zeros(len(path))
    best = path.tolist()
    found = schemes.spans([tags[k] for k in best])
    if not found:
        return result
    emitted, moved = _potentials(emissions, transitions)
    alpha, beta, scale = forward_backward(emitted, moved)
    last = len(moved) - 1
    for label, start, end in found:
        mass = alpha[start, best[start]]
        for t in range(start + 1, end):
            mass *= moved[min(t, last), best[t - 1], best[t]] * emitted[t, best[t]] / scale[t]
        if end < len(path):
            onward = moved[min(end, last), best[end - 1]] * emitted[end] * beta[end] / scale[end]
            if f"I-{label}" in tags:
                onward[tags.index(f"I-{label}")] = 0
            mass *= onward.sum()
        result[start:end] = min(mass, 1.0)
    return result


def marginals(scores: CRFScores) -> np.ndarray:
    """The probability of each tag at each token. [T, K]"""
    alpha, beta, _ = forward_backward(*_potentials(*scores))
    return alpha * beta


def inside(scores: CRFScores, tags: Sequence[str]) -> np.ndarray:
    """The probability that each token is in a span of each of the types of `tags`. [T, types]"""
    kinds = np.array([[tag[2:] == name for name in schemes.types(tags)] for tag in tags], float)
    return marginals(scores) @ kinds if len(scores.emissions) else kinds[:0]


def _potentials(emissions: np.ndarray, transitions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The exponentials of the scores, scaled so that none overflows."""
    emissions = emissions.astype(np.float64)
    emitted = np.exp(emissions - emissions.max(axis=1, keepdims=True))
    moved = np.exp(transitions.astype(np.float64) - transitions.max(axis=(1, 2), keepdims=True))
    return emitted, moved
