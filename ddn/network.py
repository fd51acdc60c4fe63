"""The dynamic dependency network."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ddn.config import FeatureConfig
from ddn.em.blocks import Block
from ddn.em.label_layer import LabelLayer
from ddn.hmm import HMM


@dataclass(eq=False, repr=False, kw_only=True)
class DDN(HMM):
    """An `HMM` whose states must also explain the tags of labelled sentences (Xiao et al., 2012).

    On an unlabelled sentence it is an HMM, with the same parameters (Section 4.2). Its label layer
    is fitted to Viterbi states, so unlike the HMM's its objective can fall in an iteration.

    Args:
        l2: The label layer's penalty is `l2 / 2` times its squared weights.
        newton_steps: The label layer's Newton steps in each M-step, from where the last ended.

    The other arguments, and the attributes, are `HMM`'s.

    Example:
        >>> words, tags = [["the", "cat"], ["a", "dog"]], [["DT", "NN"], ["DT", "NN"]]
        >>> model = ddn.DDN(2, min_count=1, random_state=0)
        >>> model = model.fit(words, tags, unlabelled=[["the", "gene"]])
        >>> first, second = model.transform([["a", "gene"], ["the", "cat"]])
        >>> first == second
        True
    """

    l2: float = FeatureConfig.l2
    newton_steps: int = FeatureConfig.newton_steps

    def _prepare_labels(self, labelled: list[Block], tags: int) -> None:
        self._labels = (
            LabelLayer(labelled, tags, len(self.lexicon_), self.n_states) if labelled else None
        )

    def _maximise_labels(self, examples: list[np.ndarray]) -> None:
        if self._labels is not None:
            self._labels.fit(np.concatenate(examples), self.l2, self.newton_steps)

    def _state(self) -> dict[str, np.ndarray]:
        labels = {} if self._labels is None else {"label_weights": self._labels.weights}
        return super()._state() | labels

    def _restore(self, state: Mapping[str, np.ndarray]) -> None:
        super()._restore(state)
        if self._labels is not None:
            self._labels.weights = state["label_weights"]
