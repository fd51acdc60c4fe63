"""The loss of `ssd_plus` that takes the domain out of v."""

from __future__ import annotations

import tensorflow as tf

from ssd_tf.config.methods import INVARIANT
from ssd_tf.training.losses.base import Loss, Passes, Setup, Value

_SHRINKAGE = 0.1  # A batch has too few tokens for a full covariance.


class DomainDistance(Loss):
    """The Fisher distance between the two domains' v.

    The paper's terms are each estimated within one domain, so none objects when v holds the domain.
    This one does, and being in closed form it has no critic that the encoder could fool.
    """

    def __init__(self, setup: Setup) -> None:
        self.weight = setup.network.config.distance_weight

    def __call__(self, passes: Passes) -> Value:
        return Value(fisher_distance(*(each.at_tokens(INVARIANT) for each in passes.values())))


def fisher_distance(first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
    """The squared gap between two samples' means, in units of their shrunk covariance.

    It is how well the best linear rule tells them apart, and rescaling does not lower it.
    """
    means = [tf.reduce_mean(rows, axis=0, keepdims=True) for rows in (first, second)]
    centred = tf.concat([first - means[0], second - means[1]], axis=0)
    covariance = tf.matmul(centred, centred, True) / tf.cast(tf.shape(centred)[0], tf.float32)
    ridge = _SHRINKAGE * tf.reduce_mean(tf.square(centred)) + 1e-6
    gap = means[0] - means[1]
    # At the best direction, the value's gradient through that direction is zero.
    best = tf.linalg.solve(covariance + ridge * tf.eye(first.shape[1]), tf.transpose(gap))
    best = tf.stop_gradient(best)
    spread = tf.reduce_mean(tf.square(centred @ best)) + ridge * tf.reduce_sum(tf.square(best))
    return 2 * tf.reduce_sum(gap @ best) - spread
