"""The domain predictor C_d of Eq. 14."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape, dense


class DomainPredictor(Layer):
    """Max pooling over a sentence's real tokens, then a perceptron.

    Args:
        hidden_size: The width of the hidden layer.

    Example:
        >>> DomainPredictor(hidden_size=8)(tf.ones([2, 5, 3]), tf.constant([5, 2])).shape
        TensorShape([2])
    """

    def __init__(self, hidden_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hidden_size = hidden_size

    def build(self, input_shape: Shape) -> None:
        self.hidden = dense(input_shape[-1], self.hidden_size, "relu")
        self.readout = dense(self.hidden_size, 1)
        self.built = True

    def call(self, latents: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """[B, T, features] to the log-odds [B] that each sentence is from the target."""
        padding = tf.where(tf.sequence_mask(lengths, tf.shape(latents)[1]), 0.0, -1e9)
        pooled = tf.reduce_max(latents + padding[:, :, None], axis=1)
        return self.readout(self.hidden(pooled))[:, 0]
