"""The word embedding w of Eq. 2."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape
from ssd_tf.ops.stack import variable


class WordEmbedding(Layer):
    """Looks word ids up in a trained table, or in a frozen one that follows it.

    The frozen table holds the pretrained vectors of words that training never sees. Keeping it
    apart spares it optimiser slots, averages and checkpoints.

    Args:
        trained_words: Ids below this are trained.
        frozen_words: How many ids come after those.
        size: The vectors' width.

    Example:
        >>> WordEmbedding(trained_words=5, frozen_words=2, size=3)(tf.constant([[1, 6]])).shape
        TensorShape([1, 2, 3])
    """

    def __init__(self, trained_words: int, frozen_words: int, size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.trained_words, self.frozen_words, self.size = trained_words, frozen_words, size

    def build(self, input_shape: Shape) -> None:
        limit = (3 / self.size) ** 0.5  # Unit expected norm, as in Ma and Hovy (2016).
        self.trained = self._add_table("trained", self.trained_words, self.size, limit)
        if self.frozen_words:
            shape = (self.frozen_words, self.size)
            self.frozen = self.add_weight(
                name="frozen", shape=shape, initializer="zeros", trainable=False
            )
        self.built = True

    def call(self, words: tf.Tensor) -> tf.Tensor:
        """Ids of any shape [...] to vectors [..., size]."""
        if not self.frozen_words:
            return tf.gather(variable(self.trained), words)
        is_trained = words < self.trained_words
        trained = tf.gather(variable(self.trained), tf.where(is_trained, words, 0))
        frozen = tf.gather(variable(self.frozen), tf.maximum(words - self.trained_words, 0))
        return tf.where(is_trained[..., None], trained, frozen)
