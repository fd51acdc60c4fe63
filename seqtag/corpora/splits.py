"""Fixed subsets of a corpus: the same for every method, seed, machine and library version."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Sequence
from itertools import accumulate

from seqtag.system.errors import UserError
from seqtag.text.groups import groups
from seqtag.text.sentence import Sentence

_SHORTEST_STRETCH, _MOST_STRETCHES = 50, 10  # Sentences, and stretches in one fold.

Split = tuple[list[Sentence], list[Sentence]]  # The sentences to train on, and those held out.


def _order(size: int, purpose: str) -> list[int]:
    """A shuffle that depends on nothing but its `purpose`."""
    return sorted(range(size), key=lambda i: hashlib.sha256(f"{purpose} {i}".encode()).digest())


def _chosen(size: int, fraction: float, purpose: str) -> set[int]:
    """The first `fraction` of one fixed order, so that smaller fractions nest in larger ones."""
    return set(_order(size, purpose)[: max(1, round(size * fraction))])


def sample(sentences: Sequence[Sentence], count: int, name: str) -> list[Sentence]:
    """Up to `count` sentences in shuffled order. Samples of the same `name` nest."""
    return [sentences[i] for i in _order(len(sentences), name)[:count]]


def shuffled(sentences: Sequence[Sentence], name: str) -> list[Sentence]:
    """The sentences with their `groups` in shuffled order, so that any start has whole ones."""
    found = groups(sentences)
    return [sentences[i] for number in _order(len(found), name) for i in found[number]]


def folds(sentences: Sequence[Sentence], count: int) -> list[list[int]]:
    """The sentences' numbers in up to `count` parts of about one size, which keep `groups` whole.

    A part is a few long stretches, so that few neighbours are parted and a sorted file is mixed.
    """
    found = groups(sentences)
    if len(found) <= count:
        return [sorted(group) for group in found]
    each = min(max(len(sentences) // (count * _SHORTEST_STRETCH), 1), _MOST_STRETCHES)
    stretches: list[list[int]] = [[] for _ in range(count * each)]
    for group, end in zip(found, accumulate(map(len, found)), strict=True):
        stretches[(2 * end - len(group)) * len(stretches) // (2 * len(sentences))] += group
    parts: list[list[int]] = [[] for _ in range(count)]
    for stretch in stretches:
        min(parts, key=len).extend(stretch)
    return [sorted(part) for part in parts if part]


def split(sentences: Sequence[Sentence], numbers: Collection[int]) -> Split:
    """The sentences that do not have these `numbers`, and those that do."""
    chosen = set(numbers)
    return (
        [sentence for i, sentence in enumerate(sentences) if i not in chosen],
        [sentence for i, sentence in enumerate(sentences) if i in chosen],
    )


def hold_out(sentences: Sequence[Sentence]) -> Split:
    """The sentences without one of ten folds, and that fold: the nearest to a tenth."""
    parts = folds(sentences, 10)
    if len(parts) < 2:  # They are copies of one sentence.
        return scattered_tenth(sentences)
    return split(sentences, min(parts[::-1], key=lambda p: abs(len(p) - len(sentences) / 10)))


def set_aside(sentences: Sequence[Sentence], count: int, name: str) -> Split:
    """The rest, shuffled, and about `count` sentences: whole `groups`, if any are so small."""
    found = groups(sentences)
    shuffled, chosen = [found[i] for i in _order(len(found), name)], list[int]()
    for group in shuffled:
        chosen += group if len(chosen) < count and len(chosen) + len(group) <= 2 * count else []
    rest, aside = split(sentences, chosen or shuffled[0][:count])
    return sample(rest, len(rest), name), aside


def subset(sentences: Sequence[Sentence], fraction: float) -> list[Sentence]:
    """A `fraction` of the sentences, in their own order."""
    if not 0 < fraction <= 1:
        raise UserError(f"A fraction must be above 0 and at most 1, not {fraction}.")
    chosen = _chosen(len(sentences), fraction, "subset")
    return [sentence for i, sentence in enumerate(sentences) if i in chosen]


def scattered_tenth(sentences: Sequence[Sentence]) -> Split:
    """Nine tenths, and a tenth drawn by the sentence. The papers' runs choose their step on it.

    It parts documents, so no score on it may be given out as a score on new text.
    """
    if len(sentences) < 2:
        raise UserError(
            "One sentence is too few to hold a dev set out of. Give more, or a dev set."
        )
    return split(sentences, _chosen(len(sentences), 0.1, "dev"))
