"""The bidirectional language-model loss of `cltl` (Kim et al., 2017)."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape, dense


class LanguageModel(Layer):
    """Predicts the next word from a BiLSTM's forward state, and the last from its backward one.

    Args:
        words: How many words or classes of word there are to choose among.

    Example:
        >>> LanguageModel(words=9)(tf.ones([2, 4]), tf.constant([[0, 5], [3, 0]])).shape
        TensorShape([2])
    """

    def __init__(self, words: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.words = words

    def build(self, input_shape: Shape) -> None:
        units = (input_shape[-1] or 0) // 2
        self.following, self.preceding = dense(units, self.words), dense(units, self.words)
        self.built = True

    def call(self, states: tf.Tensor, neighbours: tf.Tensor) -> tf.Tensor:
        """The cross-entropy [N] of real tokens [N, 2 * units] with their (last, next) [N, 2]."""
        forward, backward = tf.split(states, 2, axis=1)
        entropy = tf.nn.sparse_softmax_cross_entropy_with_logits
        before = entropy(neighbours[:, 0], self.preceding(backward))
        return before + entropy(neighbours[:, 1], self.following(forward))
