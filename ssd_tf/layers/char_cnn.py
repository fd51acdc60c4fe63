"""The character representation c of Eq. 1."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape, dense
from ssd_tf.ops.fusing import fused
from ssd_tf.ops.stack import variable


class CharCNN(Layer):
    """A convolution over each word's characters, then max pooling (Chiu and Nichols, 2016).

    Words are not padded: the input lists every window of characters, and the word that owns it.

    Args:
        characters: The size of the alphabet.
        size: The width of a character's embedding.
        filters: The width of the output.

    Example:
        >>> windows = tf.constant([[1, 4, 5], [4, 5, 1], [1, 7, 1]])  # Two words: 4 5, and 7.
        >>> CharCNN(characters=9, size=2, filters=6)(windows, tf.constant([0, 0, 1])).shape
        TensorShape([2, 6])
    """

    def __init__(self, characters: int, size: int, filters: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.characters, self.size, self.filters = characters, size, filters

    def build(self, input_shape: Shape) -> None:
        self.embedding = self._add_table("embedding", self.characters, self.size, limit=0.5)
        self.convolution = dense((input_shape[-1] or 0) * self.size, self.filters)
        self.built = True

    def call(self, windows: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
        """Character ids [windows, width] and sorted word indices [windows] to [words, filters]."""
        embedded = tf.gather(variable(self.embedding), windows)
        features = self.convolution(tf.reshape(embedded, [-1, windows.shape[1] * self.size]))
        pooled = tf.math.unsorted_segment_max(features, owners, owners[-1] + 1)
        return tf.tanh(fused(pooled, "max_by_spelling", features))
