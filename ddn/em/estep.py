"""The E-step of one shard of the corpus: all that a thread or a cluster's worker computes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ddn.em import kernels
from ddn.em.blocks import Block
from ddn.em.initialise import Counts
from ddn.em.states import Parameters


class Expected(NamedTuple):
    """What the M-step needs. `examples` are the label layer's, with their Viterbi states."""

    counts: Counts
    log_likelihood: float
    examples: list[np.ndarray]


def expect(model: Parameters, blocks: Sequence[Block]) -> Expected:
    """The E-step of `blocks`. It holds one table of counts, and one block's work."""
    chain = model.start, model.transitions
    counts = tuple(np.zeros(array.shape) for array in (*chain, model.by_word))
    total, examples = 0.0, []
    for block in blocks:
        table, rows = model.by_word, block.words
        if block.tags is not None and model.labels is not None:
            table = model.evidence(block).reshape(rows.size, -1)
            rows = np.arange(rows.size, dtype=rows.dtype).reshape(rows.shape)
            states = kernels.viterbi(*chain, table, rows)
            examples.append(model.labels.examples(block.words, block.tags, states))
        total += kernels.add_expected_counts(*chain, table, rows, block.words, counts)
        total += model.log_peaks[block.words].sum()
    return Expected(Counts(*counts), float(total), examples)


def merged(shards: Iterable[Expected]) -> Expected:
    """The sum of the shards' results, made in the first one's arrays."""
    others = iter(shards)
    counts, total, examples = next(others)
    for other in others:
        for mine, theirs in zip(counts, other.counts, strict=True):
            mine += theirs
        total, examples = total + other.log_likelihood, examples + other.examples
    return Expected(counts, total, examples)
