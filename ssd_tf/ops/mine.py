"""Mutual information neural estimation (Belghazi et al., 2018), as functions of critics' scores.

`joint` holds T(a, b) on pairs that occur together, and `marginal` on pairs that do not. Each is
[N] for one critic, or [C, N] for several.
"""

from __future__ import annotations

import math

import tensorflow as tf

_MEMORY = 0.9  # Of the moving average. The encoders move, so it is kept short.


def log_mean_exp(scores: tf.Tensor) -> tf.Tensor:
    """log E[e^T], without overflow."""
    peak = tf.stop_gradient(tf.reduce_max(scores, axis=-1))
    return tf.math.log(tf.reduce_mean(tf.exp(scores - tf.expand_dims(peak, -1)), axis=-1)) + peak


def lower_bound(joint: tf.Tensor, marginal: tf.Tensor) -> tf.Tensor:
    """The Donsker-Varadhan bound in nats, Eq. 20."""
    return tf.reduce_mean(joint, axis=-1) - log_mean_exp(marginal)


def critic_loss(joint: tf.Tensor, marginal: tf.Tensor, *log_averages: tf.Variable) -> tf.Tensor:
    """A loss whose gradient ascends each critic's bound. Updates each one's `log_averages`.

    The gradient of log E[e^T] is E[∇e^T] / E[e^T], which is biased if one batch estimates both.
    So a moving average stands in the denominator, as in Section 3.2 of Belghazi et al.
    """
    current = tf.reshape(log_mean_exp(marginal), [len(log_averages)])
    before, now = tf.stack(log_averages) + math.log(_MEMORY), current + math.log(1 - _MEMORY)
    averages = tf.stop_gradient(now + tf.nn.softplus(before - now))  # log(e^before + e^now)
    for variable, average in zip(log_averages, tf.split(averages, len(log_averages)), strict=True):
        variable.assign(tf.squeeze(average), read_value=False)
    return tf.reduce_sum(tf.exp(current - averages) - tf.reduce_mean(joint, axis=-1))
