"""Sentences of equal length side by side, so that a step of inference is one matrix product."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

_BLOCK_TOKENS = 2048  # Bounds the E-step's working memory, and keeps it in the cache.


class Block(NamedTuple):
    """The sentences numbered `rows` [B], as word ids [T, B] and perhaps tag ids [T, B]."""

    rows: np.ndarray
    words: np.ndarray
    tags: np.ndarray | None


def make_blocks(
    words: Sequence[Sequence[int]], tags: Sequence[Sequence[int]] | None = None
) -> list[Block]:
    """Blocks of every sentence that is not empty."""
    lengths = np.fromiter(map(len, words), int, len(words))
    starts = np.cumsum(lengths) - lengths
    flat_words, flat_tags = (np.fromiter(chain(*ids), np.int32) for ids in (words, tags or ()))
    blocks = []
    for length in np.unique(lengths[lengths > 0]):
        group = np.flatnonzero(lengths == length)
        for rows in np.array_split(group, math.ceil(len(group) / max(1, _BLOCK_TOKENS // length))):
            tokens = starts[rows] + np.arange(length)[:, None]
            labels = None if tags is None else flat_tags[tokens]
            blocks.append(Block(rows, flat_words[tokens], labels))
    return blocks


def by_sentence(
    blocks: Iterable[Block], values: Iterable[np.ndarray], count: int, empty: np.ndarray
) -> list[Any]:
    """Each block's `values` [T, B, ...] as one array for each of `count` sentences."""
    result = [empty] * count
    for block, array in zip(blocks, values, strict=True):
        for row, own in zip(block.rows.tolist(), array.swapaxes(0, 1), strict=True):
            result[row] = own
    return result
