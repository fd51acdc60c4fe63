"""Sentences of equal length side by side, so that a step of inference is one matrix product."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

_BLOCK_TOKENS = 8192  # Bounds the E-step's working memory.


class Block(NamedTuple):
    """The sentences numbered `rows` [B], as word ids [T, B] and perhaps tag ids [T, B]."""

    rows: list[int]
    words: np.ndarray
    tags: np.ndarray | None


def make_blocks(
    words: Sequence[Sequence[int]], tags: Sequence[Sequence[int]] | None = None
) -> list[Block]:
    """Blocks of every sentence that is not empty."""
    by_length = defaultdict(list)
    for row, sentence in enumerate(words):
        if sentence:
            by_length[len(sentence)].append(row)

    def time_major(values: Sequence[Sequence[int]], rows: list[int]) -> np.ndarray:
        return np.ascontiguousarray(np.array([values[row] for row in rows], np.int32).T)

    blocks = []
    for length, group in sorted(by_length.items()):
        size = max(1, _BLOCK_TOKENS // length)
        for rows in (group[i : i + size] for i in range(0, len(group), size)):
            labels = None if tags is None else time_major(tags, rows)
            blocks.append(Block(rows, time_major(words, rows), labels))
    return blocks


def by_sentence(
    blocks: Iterable[Block], values: Iterable[np.ndarray], count: int, empty: np.ndarray
) -> list[Any]:
    """Each block's `values` [T, B, ...] as one array for each of `count` sentences."""
    result = [empty] * count
    for block, array in zip(blocks, values, strict=True):
        for column, row in enumerate(block.rows):
            result[row] = array[:, column]
    return result
