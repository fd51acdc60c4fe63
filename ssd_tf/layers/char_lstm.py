"""The character level of `mtcl`'s hierarchical recurrent model (Yang et al., 2016)."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape
from ssd_tf.layers.bilstm import BiLSTM
from ssd_tf.ops.fusing import fused
from ssd_tf.ops.stack import variable


class CharLSTM(Layer):
    """The last state of each direction of a BiLSTM over a word's characters.

    It takes what `CharCNN` takes, and reads the middle of each window.

    Args:
        characters: The size of the alphabet.
        size: The width of a character's embedding.
        filters: The width of the output, which the two directions share.

    Example:
        >>> windows = tf.constant([[1, 4, 5], [4, 5, 1], [1, 7, 1]])  # Two words: 4 5, and 7.
        >>> CharLSTM(characters=9, size=2, filters=6)(windows, tf.constant([0, 0, 1])).shape
        TensorShape([2, 6])
    """

    def __init__(self, characters: int, size: int, filters: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.characters, self.size, self.filters = characters, size, filters
        self.bilstm = BiLSTM((filters + 1) // 2)

    def build(self, input_shape: Shape) -> None:
        self.embedding = self._add_table("embedding", self.characters, self.size, limit=0.5)
        self.bilstm.build((None, None, self.size))
        self.built = True

    def call(self, windows: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
        """Character ids [windows, width] and sorted word indices [windows] to [words, filters]."""
        lengths = tf.math.segment_sum(tf.ones_like(owners), owners)
        embedded = tf.gather(variable(self.embedding), windows[:, windows.shape[1] // 2])
        last = self.bilstm.last_states(embedded, lengths)
        last = fused(last, "bilstm_by_spelling", embedded, *self.bilstm.both_ways)
        return last[:, : self.filters]
