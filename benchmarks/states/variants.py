"""The DDN with a label layer that counts for more, or with the source's transitions alone."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

import ddn
from ddn.em import estep, shards, stepwise
from ddn.em.blocks import Block
from ddn.em.estep import Expected
from ddn.em.label_layer import LabelLayer
from ddn.em.states import Parameters

_LEAST_FACTOR = 1e-12  # Keeps products within float32.


@dataclass(eq=False, repr=False, kw_only=True)
class Variant(ddn.DDN):
    """With the defaults it is the DDN.

    Args:
        weight: The power to which the label layer's factor is raised. With 0 it is the HMM.
        tied: Transitions are learned from the labelled sentences alone, so that the unlabelled
            text cannot make a chain of states of its own.
    """

    weight: int = 1
    tied: bool = False

    def _prepare_labels(self, labelled: list[Block], tags: int) -> None:
        if self.weight:
            self._labels = layer = _Layer(labelled, tags, len(self.lexicon_), self.n_states)
            layer.weight = self.weight

    def _passes(
        self, blocks: Sequence[Block], resume: Mapping[str, np.ndarray] | None
    ) -> Iterator[float]:
        self._parts = stepwise.split(blocks, self.em_steps)
        yield from super()._passes(blocks, resume)

    def _pass(self, parts: Sequence[shards.EStep]) -> tuple[float, list[np.ndarray]]:
        if self.tied:
            parts = [functools.partial(_expect_tied, blocks) for blocks in self._parts]
        return super()._pass(parts)


class _Layer(LabelLayer):
    weight = 1

    def factor(self, words: np.ndarray, tags: np.ndarray, dtype: np.dtype) -> np.ndarray:
        factor = super().factor(words, tags, dtype)
        if self.weight == 1:
            return factor
        factor /= factor.max(axis=2, keepdims=True)  # This changes no posterior.
        return np.maximum(factor, _LEAST_FACTOR ** (1 / self.weight)) ** self.weight


def _expect_tied(blocks: Sequence[Block], model: Parameters) -> Expected:
    source = shards.on_threads([each for each in blocks if each.tags is not None], 1)(model)
    target = shards.on_threads([each for each in blocks if each.tags is None], 1)(model)
    target.counts.start[:], target.counts.transitions[:] = 0, 0
    return estep.merged([source, target])
