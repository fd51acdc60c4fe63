"""A pretrained encoder's vectors, made fit to sit beside Eq. 2's."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape, dense, per_token
from ssd_tf.ops.stack import variable


class Projection(Layer):
    """Standardises each unit by a fixed mean and scale, then projects.

    Args:
        size: The width of the output.

    Example:
        >>> Projection(size=4)(tf.ones([2, 5, 384])).shape
        TensorShape([2, 5, 4])
    """

    def __init__(self, size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.size = size

    def build(self, input_shape: Shape) -> None:
        shape = (input_shape[-1],)
        self.mean = self.add_weight(name="mean", shape=shape, initializer="zeros", trainable=False)
        self.scale = self.add_weight(name="scale", shape=shape, initializer="ones", trainable=False)
        self.linear = dense(input_shape[-1], self.size)
        self.built = True

    def call(self, vectors: tf.Tensor, kept: tf.Tensor | None = None) -> tf.Tensor:
        """[B, T, features] to [B, T, size]. `kept` is a dropout mask of the inputs."""
        return per_token(self.linear, self.standardised(vectors, kept))

    def standardised(self, vectors: tf.Tensor, kept: tf.Tensor | None = None) -> tf.Tensor:
        """The `vectors` as the projection reads them.

        Example:
            >>> layer = Projection(size=4)
            >>> layer.build((None, None, 384))
            >>> layer.standardised(tf.ones([2, 5, 384])).shape
            TensorShape([2, 5, 384])
        """
        standard = (vectors - variable(self.mean)) * variable(self.scale)
        # At unit variance, one step of Adam would move each output by a large share of its size.
        return standard * (0.3 if kept is None else 0.3 * kept)
