"""The decoder of Eq. 12."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape, dense


class Decoder(Layer):
    """Two dense layers that rebuild a token's input embedding from z ⊕ v.

    Args:
        hidden_size: The width of the first.
        output_size: The width of the input embedding.

    Example:
        >>> Decoder(hidden_size=8, output_size=3)(tf.ones([7, 4])).shape
        TensorShape([7, 3])
    """

    def __init__(self, hidden_size: int, output_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hidden_size, self.output_size = hidden_size, output_size

    def build(self, input_shape: Shape) -> None:
        self.hidden = dense(input_shape[-1], self.hidden_size, "tanh")
        self.readout = dense(self.hidden_size, self.output_size)
        self.built = True

    def call(self, latents: tf.Tensor) -> tf.Tensor:
        """Real tokens [N, features] to [N, output_size]."""
        return self.readout(self.hidden(latents))
