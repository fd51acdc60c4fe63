"""From the scores of a sentence's candidate spans to its entities."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqtag.tagging.decoding import CRFScores, penalties
from seqtag.tagging.windows import OVERLAP

_LEAST = 1e-6  # Of a tag's probability.


class Scored(NamedTuple):
    """Some spans of a sentence, from their `first` to their `last` words, for T types."""

    first: np.ndarray  # [S]
    last: np.ndarray  # [S]
    chances: np.ndarray  # [S, T]


def chances_of(scores: np.ndarray) -> np.ndarray:
    """The probability of each type [S, T]. What is left of 1 is that of no entity."""
    top = scores.max(axis=1, keepdims=True, initial=0)
    odds = np.exp(scores - top)
    return np.asarray(odds / (odds.sum(axis=1, keepdims=True) + np.exp(-top)))


def joined(windows: Sequence[Scored], starts: Sequence[int], types: int) -> Scored:
    """A sentence's spans, each from the window in which its middle is furthest from an edge."""
    if len(windows) == 1:
        return windows[0]
    parts = [Scored(np.zeros(0, int), np.zeros(0, int), np.zeros((0, types)))]
    seams = [start + OVERLAP // 2 for start in starts[1:]]
    for i, ((first, last, chances), start) in enumerate(zip(windows, starts, strict=True)):
        own = np.searchsorted(seams, start + (first + last + 1) // 2, "right") == i
        parts.append(Scored(first[own] + start, last[own] + start, chances[own]))
    return Scored(*map(np.concatenate, zip(*parts, strict=True)))


def chosen(scored: Scored, nested: bool, least: float = 0.5) -> list[tuple[int, int, int, float]]:
    """The start, end, type and probability of each entity, in order, with the longest first.

    The likeliest spans are taken first, down to a chance of `least` of being any entity. One that
    overlaps a taken one is refused, unless entities are `nested` and one holds the other.
    """
    best, taken = scored.chances.max(axis=1), list[tuple[int, int, int, float]]()
    likely = np.flatnonzero(scored.chances.sum(axis=1) >= least)
    for i in likely[np.argsort(-best[likely], kind="stable")].tolist():
        start, end = int(scored.first[i]), int(scored.last[i]) + 1
        overlapping = ((a, b) for a, b, *_ in taken if a < end and start < b)
        if all(nested and (a - start) * (b - end) <= 0 for a, b in overlapping):
            taken.append((start, end, int(scored.chances[i].argmax()), float(best[i])))
    return sorted(taken, key=lambda each: (each[0], -each[1]))


def inside(scored: Scored, length: int) -> np.ndarray:
    """The probability that each word is in an entity of each type. [length, T]"""
    changes = np.zeros((length + 1, scored.chances.shape[1]))
    np.add.at(changes, scored.first, scored.chances)
    np.subtract.at(changes, scored.last + 1, scored.chances)
    return np.cumsum(changes, axis=0)[:length]


def outermost(scored: Scored) -> Scored:
    """Without the spans inside an entity, which tags cannot show."""
    first, last, chances = scored
    kept = np.ones(len(first), bool)
    for start, end, *_ in chosen(scored, nested=True):
        kept &= (first < start) | (last >= end) | (last + 1 - first == end - start)
    return Scored(first[kept], last[kept], chances[kept])


def as_chain(scored: Scored, length: int, tags: list[str]) -> CRFScores:
    """The scores of `tags`, which are O and then B and I for each type, that these spans imply.

    A tag's probability at a word is that of all the spans that would put it there.
    """
    first, last, chances = scored
    begun, ended = np.zeros((2, length + 1, chances.shape[1]))
    np.add.at(begun, first, chances)
    np.add.at(ended, last + 1, chances)
    inside = (np.cumsum(begun - ended, axis=0) - begun)[:length]
    marks = np.stack([begun[:length], inside], 2).reshape(length, len(tags) - 1)
    emissions = np.log(np.maximum(np.c_[1 - marks.sum(axis=1), marks], _LEAST))
    opening, moves = penalties(tags)
    emissions[:1] += opening
    return CRFScores(emissions, moves[None])
