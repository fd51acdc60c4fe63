"""Stepwise EM (Liang and Klein, 2009): an M-step after each part of the corpus, not only the whole.

A large corpus says much the same in each part, so a pass gets several times as far.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ddn.em.blocks import Block
from ddn.em.initialise import Counts
from seqtag.system.kernels import kernel

LEAST_TOKENS = 100_000  # A smaller part is too poor a sample of the corpus.
_RATE = 0.9  # The share of the running counts that a part replaces.
_DOUBT = 5.0  # A word seen this often in a part moves at half of that rate.


def split(blocks: Sequence[Block], most: int) -> list[Sequence[Block]]:
    """Up to `most` parts, each with its share of every domain and length of sentence."""
    count = min(most, sum(block.words.size for block in blocks) // LEAST_TOKENS, len(blocks))
    if count < 2:
        return [blocks]
    order = np.random.default_rng(0).permutation(len(blocks))
    return [[blocks[i] for i in order[first::count]] for first in range(count)]


def blend(running: Counts, part: Counts) -> None:
    """Moves the `running` counts of the whole corpus towards a `part`'s. Their totals stay."""
    for whole, new in zip(running[:2], part[:2], strict=True):
        if total := new.sum():
            whole += _RATE * (new * (whole.sum() / total) - whole)
    _blend_words(running.emissions, part.emissions)


@kernel(fastmath={"reassoc", "contract"})
def _blend_words(running: np.ndarray, part: np.ndarray) -> None:
    """Most words are rare, so each has its own rate: at least the part's share of its tokens."""
    for word in range(len(running)):
        seen = part[word].sum()
        if seen > 0:
            total = running[word].sum()
            rate = min(1.0, max(_RATE * seen / (seen + _DOUBT), seen / total))
            for y in range(running.shape[1]):
                running[word, y] += rate * (part[word, y] * (total / seen) - running[word, y])
