"""A vector for each stretch of words, whose product with a type's vector is its score."""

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
        >>> SpanEncoder(units=4)(words, tf.constant([0, 1]), tf.constant([2, 1]), follows).shape
        TensorShape([2, 10])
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
        self, words: tf.Tensor, first: tf.Tensor, last: tf.Tensor, follows: tf.Tensor
    ) -> tf.Tensor:
        """N words [N, features] to the S spans from `first` to `last`. [S, 2 * units + 2]

        The words are those of sentences laid end to end. `follows` [N] is 0 where one starts.
        """
        units = self.units
        opening, closing, before, after, inside, stray = tf.split(
            self.parts(words), [units, units, units, units, 2 * units, 1], axis=1
        )
        follows = follows[:, None]
        opening += tf.concat([before[:1], before[:-1]], 0) * follows
        after *= follows  # The first word's is now zero, and so serves for the last word's.
        closing += tf.concat([after[1:], after[:1]], 0)
        width = last - first
        sums = tf.cumsum(inside)
        sums = tf.gather(sums, last) - tf.gather(sums - inside, first)
        mean, direct = tf.split(sums / tf.cast(width + 1, tf.float32)[:, None], 2, axis=1)
        hidden = tf.gather(opening, first) + tf.gather(closing, last) + mean
        hidden += tf.gather(variable(self.widths), tf.minimum(width, _WIDTHS - 1))
        hidden = fused(tf.nn.gelu(hidden), "gelu", hidden)
        strays = tf.cumsum(tf.nn.softplus(4 * stray - 2))
        score = self.any_type(hidden) + _PRIOR - tf.gather(strays, last) + tf.gather(strays, first)
        return tf.concat([hidden, direct, score * 0 + 1, score], 1)
