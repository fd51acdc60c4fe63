"""Reading a sentence that has no capitals, which a cased encoder relies on to see names.

Such a sentence is read twice: as it is, and with the capitals that its words usually have. The
tokenizer tells which those are, since its commoner pieces have lower ids. A word's vector is the
mean of the two, because the guess is wrong about names that are also ordinary words.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seqtag.system.progress import OnProgress
from seqtag.text.sentence import Tokens
from ssd_tf.encoders.pretrained import PretrainedEncoder
from ssd_tf.encoders.word_pieces import PieceSplitter

# By Zipf's law, the piece of rank r has a probability of about exp(-2) / (r + 10).
_FOR_A_PIECE, _FIRST_RANK = 2.0, 10
_FOR_ALL_CAPITALS = 1.0


def features(
    encoder: PretrainedEncoder, sentences: Sequence[Tokens], cache: Path | None, report: OnProgress
) -> list[np.ndarray]:
    """Each sentence's vectors, as `encoder.features` gives them for one that has capitals."""
    others = {
        number: other
        for number, tokens in enumerate(sentences)
        if (other := with_capitals(tokens, encoder.splitter))
    }
    found = encoder.features([*sentences, *others.values()], cache, report)
    for number, second in zip(others, found[len(sentences) :], strict=True):
        found[number] = found[number] / 2 + second / 2
    return found[: len(sentences)]


def with_capitals(tokens: Tokens, splitter: PieceSplitter) -> list[str] | None:
    """A sentence in lower case as it might be written. None if it has capitals, or needs none."""
    if not "".join(tokens).islower():
        return None
    words = [_usual(word, splitter) if word.isalpha() else word for word in tokens]
    if words == list(tokens):
        return None
    return [words[0][:1].upper() + words[0][1:], *words[1:]]


def _usual(word: str, splitter: PieceSplitter) -> str:
    def surprise(spelling: str) -> float:
        costs = (math.log(rank + _FIRST_RANK) + _FOR_A_PIECE for rank in splitter.ids(spelling))
        return sum(costs) + _FOR_ALL_CAPITALS * (spelling not in (word, word.capitalize()))

    return min(word, word.capitalize(), word.upper(), key=surprise)
