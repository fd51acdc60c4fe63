"""The encoders G_z and G_v of Section 4."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape
from ssd_tf.layers.bilstm import BiLSTM
from ssd_tf.layers.self_attention import SelfAttention


class Encoder(Layer):
    """A `BiLSTM`, then `SelfAttention` unless `heads` is 0. The arguments are theirs.

    Example:
        >>> Encoder(units=4, heads=2, head_size=3)(tf.ones([2, 5, 3]), tf.constant([5, 2])).shape
        TensorShape([2, 5, 8])
    """

    def __init__(
        self, units: int, heads: int, head_size: int, residual: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.heads, self.head_size, self.residual = units, heads, head_size, residual
        self.bilstm = BiLSTM(units)
        self.attention = SelfAttention(heads, head_size, residual) if heads else None

    def build(self, input_shape: Shape) -> None:
        self.bilstm.build(input_shape)
        if self.attention is not None:
            self.attention.build((None, None, 2 * self.units))
        self.built = True

    def call(self, inputs: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """[B, T, features] to [B, T, 2 * units]."""
        states = self.bilstm(inputs, lengths)
        return states if self.attention is None else self.attention(states, lengths)
