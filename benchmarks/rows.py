"""A row of the benchmark's tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import seqtag
from benchmarks.isolate import Figures
from benchmarks.peers import Pairs


class Row(NamedTuple):
    """One figure of ours, and what it is set beside."""

    work: str
    cores: int | None
    ours: float
    beside: str = ""
    theirs: float | None = None
    our_mb: float | None = None
    their_mb: float | None = None


def row(work: str, cores: int, key: str, mine: Figures, beside: str, other: Figures) -> Row:
    """The figure `key` of two measurements, and their peak memory."""
    return Row(work, cores, mine[key], beside, other[key], mine["peak_mb"], other["peak_mb"])


def pairs(sentences: Sequence[seqtag.Sentence]) -> Pairs:
    """Sentences as data that another Python can read."""
    return [(sentence.tokens, sentence.tags or []) for sentence in sentences]
