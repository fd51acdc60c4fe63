"""Fixed subsets of a corpus: the same for every method, seed, machine and library version."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from seqtag.system.errors import UserError
from seqtag.text.sentence import Sentence


def _chosen(size: int, fraction: float, purpose: str) -> set[int]:
    """The first `fraction` of one fixed order, so that smaller fractions nest in larger ones."""
    order = sorted(range(size), key=lambda i: hashlib.sha256(f"{purpose} {i}".encode()).digest())
    return set(order[: max(1, round(size * fraction))])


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
