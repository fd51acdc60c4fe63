"""Fixed subsets of a corpus: the same for every method, seed, machine and library version."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from seqtag.system.errors import UserError
from seqtag.text.sentence import Sentence


def _order(size: int, purpose: str) -> list[int]:
    """A shuffle that depends on nothing but its `purpose`."""
    return sorted(range(size), key=lambda i: hashlib.sha256(f"{purpose} {i}".encode()).digest())


def _chosen(size: int, fraction: float, purpose: str) -> set[int]:
    """The first `fraction` of one fixed order, so that smaller fractions nest in larger ones."""
    return set(_order(size, purpose)[: max(1, round(size * fraction))])


def sample(sentences: Sequence[Sentence], count: int, name: str) -> list[Sentence]:
    """Up to `count` sentences in shuffled order. Samples of the same `name` nest."""
    return [sentences[i] for i in _order(len(sentences), name)[:count]]


def folds(sentences: Sequence[Sentence], count: int) -> list[list[int]]:
    """The sentences' numbers in up to `count` parts. Copies of a sentence stay in one part."""
    copies: dict[tuple[str, ...], list[int]] = {}
    for i in _order(len(sentences), "folds"):
        copies.setdefault(tuple(sentences[i].tokens), []).append(i)
    groups = list(copies.values())
    parts = ([i for group in groups[first::count] for i in group] for first in range(count))
    return [sorted(part) for part in parts if part]


def subset(sentences: Sequence[Sentence], fraction: float) -> list[Sentence]:
    """A `fraction` of the sentences, in their own order."""
    if not 0 < fraction <= 1:
        raise UserError(f"A fraction must be above 0 and at most 1, not {fraction}.")
    chosen = _chosen(len(sentences), fraction, "subset")
    return [sentence for i, sentence in enumerate(sentences) if i in chosen]


def hold_out(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Nine tenths to train on, and a tenth as a dev set."""
    if len(sentences) < 2:
        raise UserError(
            "One sentence is too few to hold a dev set out of. Give more, or a dev set."
        )
    chosen = _chosen(len(sentences), 0.1, "dev")
    return (
        [sentence for i, sentence in enumerate(sentences) if i not in chosen],
        [sentence for i, sentence in enumerate(sentences) if i in chosen],
    )
