"""The CRF G_y of Section 3.2.4, in its standard form."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from seqtag.tagging import decoding
from ssd_tf.layers.base import Layer, Shape, dense, per_token, use_kernels
from ssd_tf.ops import crf, crf_doubling, crf_kernel
from ssd_tf.ops.stack import addons_text, variable


class CRF(Layer):
    """Emission scores and one transition matrix (Lafferty et al., 2001; Lample et al., 2016).

    Calling it gives the scores that `ssd_tf.ops.crf` describes. Sequences that IOB2 forbids have no
    probability, in training as in decoding.

    Args:
        tags: The tag set, in the order of its ids.
        compiled: On a CPU, use our compiled loops. Otherwise inference there is tensorflow-addons'
            where that is installed, and `ssd_tf.ops.crf`'s elsewhere.

    Example:
        >>> emissions, transitions = CRF(["O", "B-PER", "I-PER"])(tf.ones([2, 5, 4]))
        >>> emissions.shape, transitions.shape
        (TensorShape([2, 5, 3]), TensorShape([3, 3]))
    """

    def __init__(self, tags: Sequence[str], compiled: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tags, self.compiled = tuple(tags), compiled
        self._first_penalty, self._pair_penalty = (
            penalty.astype("float32") for penalty in decoding.penalties(tags)
        )

    def build(self, input_shape: Shape) -> None:
        size = len(self.tags)
        self.projection = dense(input_shape[-1], size)
        self.transitions = self.add_weight(
            name="transitions", shape=(size, size), initializer="zeros"
        )
        self.built = True

    def call(self, features: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """[B, T, features] to emissions [B, T, K] and transitions [K, K]."""
        first = tf.one_hot(0, tf.shape(features)[1])[:, None]  # [T, 1]
        emissions = per_token(self.projection, features) + first * self._first_penalty
        return emissions, variable(self.transitions) + self._pair_penalty

    def log_likelihood(
        self, scores: tuple[tf.Tensor, tf.Tensor], tags: tf.Tensor, lengths: tf.Tensor
    ) -> tf.Tensor:
        """log p(tags | sentence). [B]

        Example:
            >>> scores = tf.zeros([1, 2, 2]), tf.zeros([2, 2])  # Four paths, all as likely.
            >>> tags, lengths = tf.constant([[0, 1]]), tf.constant([2])
            >>> found = CRF(["N", "V"]).log_likelihood(scores, tags, lengths)
            >>> round(float(tf.exp(found[0])), 2)
            0.25
        """
        emissions, transitions = scores
        if not use_kernels():
            gold = crf.path_score(emissions, transitions, tags, lengths)
            return gold - crf_doubling.log_partition(emissions, transitions, lengths)
        if self.compiled and transitions.shape.rank == 2:
            return crf_kernel.log_likelihood(emissions, transitions, tags, lengths)
        if addons_text is not None and transitions.shape.rank == 2:
            return addons_text.crf_log_likelihood(emissions, tags, lengths, transitions)[0]
        return crf.log_likelihood(emissions, transitions, tags, lengths)
