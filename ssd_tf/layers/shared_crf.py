"""The target's CRF when it shares labels with the source's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Shape
from ssd_tf.layers.crf import CRF
from ssd_tf.ops.stack import variable


class SharedCRF(CRF):
    """The source's scores, carried over to the target's tags, plus a CRF of the target's own.

    The fixed `mapping` holds P(target tag | source tag). A target tag's score is the log of its
    probability, summed over the source's tags. The layer's own weights start at zero, so at
    first it tags as the source's CRF does, and what either domain teaches of a type reaches both.

    Args:
        tags: The target's tag set, in the order of its ids.
        source_size: How many tags the source has.
        compiled: As for `CRF`.

    Example:
        >>> source_scores = tf.zeros([2, 5, 7]), tf.zeros([7, 7])
        >>> layer = SharedCRF(["O", "B-singer", "I-singer"], source_size=7)
        >>> [scores.shape for scores in layer(tf.ones([2, 5, 4]), source_scores)]
        [TensorShape([2, 5, 3]), TensorShape([3, 3])]
    """

    def __init__(
        self, tags: Sequence[str], source_size: int, compiled: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(tags, compiled, **kwargs)
        self.source_size = source_size

    def build(self, input_shape: Shape) -> None:
        shape = self.source_size, len(self.tags)
        self.mapping = self.add_weight(
            name="mapping", shape=shape, initializer="ones", trainable=False
        )
        super().build(input_shape)
        variable(self.projection.kernel).assign(tf.zeros(self.projection.kernel.shape))

    def call(  # type: ignore[override]
        self, features: tf.Tensor, source_scores: tuple[tf.Tensor, tf.Tensor]
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """[B, T, features], and the source's emissions [B, T, S] and transitions [S, S], to scores.

        The source's transitions are those that it has learnt, with no penalty on illegal pairs.
        """
        emissions, transitions = super().call(features)
        mapping = variable(self.mapping)
        emissions += tf.math.log(tf.tensordot(tf.nn.softmax(source_scores[0]), mapping, 1))
        origins = mapping / tf.reduce_sum(mapping, axis=0)  # Each column sums to one.
        return emissions, transitions + tf.matmul(origins, source_scores[1] @ origins, True)
