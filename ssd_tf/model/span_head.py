"""The layers of the span model above its encoder, and its loss."""

from __future__ import annotations

import random
from collections.abc import Mapping

import numpy as np
import tensorflow as tf

from ssd_tf.inputs.candidates import Candidates
from ssd_tf.layers import Projection, SpanEncoder
from ssd_tf.ops import stack

CANDIDATES_SPEC = Candidates(
    *(tf.TensorSpec([None], kind) for kind in (tf.int32, tf.int32, tf.float32))
)


class SpanHead:
    """Makes a vector of each span, and of each type's name. Their product is a score.

    Args:
        width: That of the encoder's vectors.

    Attributes:
        variables: By their names in stored weights.
    """

    def __init__(self, width: int, units: int, seed: int = 0) -> None:
        self.width, self.size = width, 2 * units + 2
        with stack.initialising_from(random.Random(seed)):
            self._names, self._spans = Projection(self.size - 1), SpanEncoder(units)
            self._names.build((None, width))
            self._spans.build((None, width))
        self.variables = self._names.variables_by_name("names")
        self.variables |= self._spans.variables_by_name("spans")

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> SpanHead:
        """The head whose variables are among `arrays`."""
        head = cls(len(arrays["names/mean"]), arrays["spans/widths"].shape[1])
        for name, variable in head.variables.items():
            variable.assign(arrays[name].astype(np.float32))
        return head

    def standardise_by(self, words: np.ndarray) -> None:
        """Takes each unit's mean and scale from these vectors. A few units dwarf the rest."""
        self.variables["names/mean"].assign(words.mean(axis=0, dtype=np.float32))
        self.variables["names/scale"].assign(1 / (words.astype(np.float32).std(axis=0) + 1e-3))

    def types(self, names: tf.Tensor) -> tf.Tensor:
        """The mean vectors of names' words [T, width] to the types' vectors. [T, size]"""
        own = self._names(names[None])[0]
        return tf.concat([own, own[:, :1] * 0 + 1], 1)

    def scores(
        self,
        words: tf.Tensor,
        candidates: Candidates,
        types: tf.Tensor,
        kept: tf.Tensor | None = None,
    ) -> tf.Tensor:
        """Of spans of `words` [N, width] for `types` [T, size]. `kept` is for dropout. [S, T]"""
        return self._spans.call(self._names.standardised(words, kept), *candidates, types)


def dropout_mask(words: tf.Tensor, rate: float, seed: tf.Tensor) -> tf.Tensor:
    """What `SpanHead.scores` takes as `kept`. It depends on nothing but the `seed`. [2]"""
    return tf.cast(tf.random.stateless_uniform(tf.shape(words), seed) >= rate, tf.float32) / (
        1 - rate
    )


def span_loss(
    scores: tf.Tensor, asked: tf.Tensor, gold: tf.Tensor, weights: tf.Tensor | float = 1.0
) -> tf.Tensor:
    """The summed cross-entropy of spans' `scores` [S, T], among "none" and the types `asked`.

    So a type that nobody looked for in a span is no negative there. `gold` [S] is -1 for none.
    """
    choices = tf.pad(tf.where(asked, scores, -1e4), [[0, 0], [1, 0]])
    chosen = tf.reduce_sum(choices * tf.one_hot(gold + 1, tf.shape(choices)[1]), 1)
    return tf.reduce_sum(weights * (tf.reduce_logsumexp(choices, 1) - chosen))
