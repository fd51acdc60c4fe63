"""The adversarial loss of `cltl` (Kim et al., 2017), which hides the domain."""

from __future__ import annotations

import tensorflow as tf

from ssd_tf.config.methods import SHARED
from ssd_tf.training.forward_pass import ForwardPass
from ssd_tf.training.losses.base import Setup
from ssd_tf.training.losses.domain import Domain


class Adversary(Domain):
    """A domain predictor that the shared encoder works against."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.weight = setup.network.config.adversary_weight

    def judged(self, forward: ForwardPass) -> tf.Tensor:
        return reverse_gradient(forward.latents[SHARED])


def reverse_gradient(values: tf.Tensor) -> tf.Tensor:
    """`values`, with the opposite gradient (Ganin and Lempitsky, 2015)."""
    return tf.stop_gradient(2 * values) - values
