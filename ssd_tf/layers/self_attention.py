"""The attention G_a of Eqs. 6 to 8."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import DTYPE, Layer, Shape, dense, per_token
from ssd_tf.ops.fusing import fused
from ssd_tf.ops.stack import keras, variable


class SelfAttention(Layer):
    """Multi-head self-attention (Vaswani et al., 2017). No token attends to padding.

    Args:
        heads: The paper's τ.
        head_size: The paper's u.
        residual: Add the input and normalise, as the authors' code does. Eq. 7 does neither.

    Example:
        >>> SelfAttention(heads=2, head_size=4)(tf.ones([2, 5, 3]), tf.constant([5, 2])).shape
        TensorShape([2, 5, 3])
    """

    def __init__(self, heads: int, head_size: int, residual: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads, self.head_size, self.residual = heads, head_size, residual

    def build(self, input_shape: Shape) -> None:
        width, inner = input_shape[-1] or 0, self.heads * self.head_size
        self.projection = keras.layers.Dense(3 * inner, use_bias=False, dtype=DTYPE)
        self.projection.build((None, width))  # Every W^Q, W^K and W^V.
        self.merge = dense(inner, width)  # W_o.
        if self.residual:
            self.norm = keras.layers.LayerNormalization(epsilon=1e-5, dtype=DTYPE)
            self.norm.build((None, None, width))
        self.built = True

    def call(self, inputs: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """[B, T, features] to the same shape."""
        size, steps = tf.shape(inputs)[0], tf.shape(inputs)[1]
        projected = per_token(self.projection, inputs)
        projected = tf.reshape(projected, [size, steps, 3, self.heads, self.head_size])
        query, key, value = tf.unstack(tf.transpose(projected, [2, 0, 3, 1, 4]))  # [B, heads, T, u]
        padding = tf.where(tf.sequence_mask(lengths, steps), 0.0, -1e9)[:, None, None, :]
        scores = tf.matmul(query, key, transpose_b=True) * self.head_size**-0.5 + padding
        heads = tf.transpose(tf.nn.softmax(scores) @ value, [0, 2, 1, 3])  # Eq. 6.
        joined = tf.reshape(heads, [size, steps, self.heads * self.head_size])
        outputs = per_token(self.merge, joined)  # Eq. 7.
        if not self.residual:
            return outputs
        total, own = inputs + outputs, map(variable, self.norm.weights)
        return fused(self.norm(total), "layer_norm", total, *own, epsilon=self.norm.epsilon)
