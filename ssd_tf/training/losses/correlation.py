"""The loss of `ssd_plus` that keeps z and v apart."""

from __future__ import annotations

import tensorflow as tf

from ssd_tf.config.methods import INVARIANT, SPECIFIC
from ssd_tf.training.forward_pass import ForwardPass
from ssd_tf.training.losses.base import PerDomainLoss, Setup, Value


class Correlation(PerDomainLoss):
    """The mean squared correlation between a unit of z and a unit of v, within each domain.

    Descending MINE's lower bound on I(z;v) fools the critic more than it lowers the information.
    """

    def __init__(self, setup: Setup) -> None:
        self.weight = setup.network.config.correlation_weight

    def of_domain(self, forward: ForwardPass) -> Value:
        return Value(squared_correlation(forward.at_tokens(SPECIFIC), forward.at_tokens(INVARIANT)))


def squared_correlation(first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
    """The mean of Pearson's r² over each column of `first` [N, a] and of `second` [N, b]."""
    first, second = (
        tf.math.l2_normalize(rows - tf.reduce_mean(rows, axis=0), axis=0, epsilon=1e-6)
        for rows in (first, second)
    )
    return tf.reduce_mean(tf.square(tf.matmul(first, second, True)))
