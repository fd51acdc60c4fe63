"""The CRF exactly as Eq. 9 prints it."""

from __future__ import annotations

import tensorflow as tf

from ssd_tf.layers.base import Shape, dense, per_token
from ssd_tf.layers.crf import CRF


class PairwiseCRF(CRF):
    """A weight vector and a bias for each pair of tags (Ma and Hovy, 2016).

    The first token's previous tag is a start symbol. The arguments are `CRF`'s.

    Example:
        >>> _, transitions = PairwiseCRF(["O", "B-PER", "I-PER"])(tf.ones([2, 5, 4]))
        >>> transitions.shape
        TensorShape([2, 5, 3, 3])
    """

    def build(self, input_shape: Shape) -> None:
        size = len(self.tags)
        self.opening = dense(input_shape[-1], size)
        self.pairs = dense(input_shape[-1], size * size)
        self.built = True

    def call(self, features: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """[B, T, features] to the first token's scores [B, T, K] and log ψ [B, T, K, K]."""
        size, steps = len(self.tags), tf.shape(features)[1]
        opening = self.opening(features[:, 0]) + self._first_penalty
        pairs = tf.reshape(per_token(self.pairs, features), [-1, steps, size, size])
        return tf.one_hot(0, steps)[:, None] * opening[:, None], pairs + self._pair_penalty
