"""Mutual information neural estimation (Belghazi et al., 2018), as functions of critics' scores.

`joint` holds T(a, b) on pairs that occur together, and `marginal` on pairs that do not.
"""

from __future__ import annotations

import math

import tensorflow as tf

_MEMORY = 0.9  # Of the moving average. The encoders move, so it is kept short.


def log_mean_exp(scores: tf.Tensor) -> tf.Tensor:
    """log E[e^T], without overflow."""
    return tf.reduce_logsumexp(scores) - tf.math.log(tf.cast(tf.size(scores), scores.dtype))


def lower_bound(joint: tf.Tensor, marginal: tf.Tensor) -> tf.Tensor:
    """The Donsker-Varadhan bound in nats, Eq. 20."""
    return tf.reduce_mean(joint) - log_mean_exp(marginal)


def critic_loss(joint: tf.Tensor, marginal: tf.Tensor, log_average: tf.Variable) -> tf.Tensor:
    """A loss whose gradient ascends the bound. Updates `log_average`.

    The gradient of log E[e^T] is E[∇e^T] / E[e^T], which is biased if one batch estimates both.
    So a moving average stands in the denominator, as in Section 3.2 of Belghazi et al.
    """
    current = log_mean_exp(marginal)
    parts = [log_average + math.log(_MEMORY), current + math.log(1 - _MEMORY)]
    average = tf.stop_gradient(tf.reduce_logsumexp(parts))
    log_average.assign(average)
    return tf.exp(current - average) - tf.reduce_mean(joint)
