"""The score of each stretch of words for each type: the product of their vectors."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape, dense
from ssd_tf.ops.fusing import fused
from ssd_tf.ops.stack import variable

_WIDTHS = 16  # Wider spans share the last row.
_PRIOR = -5.0  # Few spans are entities.


class SpanEncoder(Layer):
    """Describes a span by its edges, their neighbours, its mean and its width (Lee et al., 2017).

    The vector has four parts: a hidden layer, a linear map of the mean, a constant for the types'
    biases, and the score of being any entity. Each word after the first can lower that score, as
    in a chain model, so that one stray word counts as much in a long span as in a short one.

    Args:
        units: The width of each of the first two parts.

    Example:
        >>> words, follows = tf.ones([3, 384]), tf.constant([0.0, 1, 1])
        >>> first, last, types = tf.constant([0, 1]), tf.constant([2, 1]), tf.ones([5, 10])
        >>> SpanEncoder(units=4)(words, first, last, follows, types).shape
        TensorShape([2, 5])
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units

    def build(self, input_shape: Shape) -> None:
        self.parts = dense(input_shape[-1], 6 * self.units + 1)
        self.widths = self._add_table("widths", _WIDTHS, self.units, 0.05)
        self.any_type = dense(self.units, 1)
        self.built = True

    def call(
        self,
        words: tf.Tensor,
        first: tf.Tensor,
        last: tf.Tensor,
        follows: tf.Tensor,
        types: tf.Tensor,
    ) -> tf.Tensor:
        """The scores [S, T] of the spans from `first` to `last`, for `types` [T, 2 * units + 2].

        The `words` [N, features] are those of sentences laid end to end. `follows` [N] is 0 where
        one starts.
        """
        units = self.units
        opening, closing, before, after, inside, direct, stray = tf.split(
            self.parts(words), [*[units] * 6, 1], axis=1
        )
        of_hidden, of_direct, of_one, of_any = tf.split(
            tf.transpose(types, [1, 0]), [units, units, 1, 1], axis=0
        )
        follows, width = follows[:, None], last - first
        opening += tf.concat([before[:1], before[:-1]], 0) * follows
        after *= follows  # The first word's is now zero, and so serves for the last word's.
        closing += tf.concat([after[1:], after[:1]], 0)
        share = 1 / tf.cast(width + 1, tf.float32)[:, None]

        def mean(rows: tf.Tensor) -> tf.Tensor:
            sums = tf.cumsum(rows)
            return (tf.gather(sums, last) - tf.gather(sums - rows, first)) * share

        hidden = tf.gather(opening, first) + tf.gather(closing, last) + mean(inside)
        hidden += tf.gather(variable(self.widths), tf.minimum(width, _WIDTHS - 1))
        hidden = fused(tf.nn.gelu(hidden), "gelu", hidden)
        strays = tf.cumsum(tf.nn.softplus(4 * stray - 2))
        score = tf.gather(strays, first) - tf.gather(strays, last)
        score += variable(self.any_type.bias) + _PRIOR
        # Spans far outnumber words and types, so their vectors are never put together.
        of_hidden += tf.matmul(variable(self.any_type.kernel), of_any)
        return tf.matmul(hidden, of_hidden) + mean(direct @ of_direct) + of_one + score * of_any
