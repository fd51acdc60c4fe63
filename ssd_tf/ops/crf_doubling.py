"""`ssd_tf.ops.crf.log_partition` for a GPU, where an operation costs more to launch than to run.

The forward algorithm multiplies one [K, K] matrix for each token, and the backward one their
transposes. Doubling (Hillis and Steele, 1986) gives every running product of both in log2(T)
rounds. Those give the marginals, which are the gradient. The shapes are that module's.

It is all in single precision, which is exact until the best tags of neighbouring tokens conflict
by about 60 nats. Beyond that, the value and the gradient are approximate, but still finite.
"""

from __future__ import annotations

from collections.abc import Callable

import tensorflow as tf

from ssd_tf.ops import crf

# A round takes K³ multiplications and K² of memory for each token, where the scan takes K² and K.
MOST_TAGS = 48
_TINY = 1e-36  # No weight is less, so no product is all zeros.


def log_partition(emissions: tf.Tensor, transitions: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """The log of Eq. 9's denominator. With more than `MOST_TAGS`, it goes token by token. [B]"""
    if transitions.shape[-1] > MOST_TAGS:
        return crf.log_partition(emissions, transitions, lengths, tf.float32)
    shared = transitions.shape.rank == 2

    @tf.custom_gradient
    def operation(emissions: tf.Tensor, transitions: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        places = tf.range(tf.shape(emissions)[1])[:, None, None, None]
        real = tf.cast(places < tf.reshape(lengths, [-1, 1, 1]), tf.float32)  # [T, B, 1, 1]
        linked = real * tf.cast(places > 0, tf.float32)
        pairs = transitions if shared else tf.transpose(transitions, [1, 0, 2, 3])
        own = tf.expand_dims(tf.transpose(emissions, [1, 0, 2]), 2)
        growth, marginals = _forward_backward(own * real + pairs * linked)

        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            weighted = marginals * tf.reshape(upstream, [-1, 1, 1])
            by_token = tf.transpose(tf.reduce_sum(weighted * real, axis=2), [1, 0, 2])
            if shared:
                return by_token, tf.reduce_sum(weighted * linked, axis=[0, 1])
            return by_token, tf.transpose(weighted * linked, [1, 0, 2, 3])

        return tf.reduce_sum(growth * real, axis=[0, 2, 3]), gradient

    return operation(emissions, transitions)


def _forward_backward(scores: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """What each token adds to the log partition [T, B, 1, 1], and its pairs' chances.

    `scores` [T, B, K, K] are of [previous tag, tag], and are zero in padding.
    """
    peaks = tf.reduce_max(scores, [2, 3], keepdims=True)
    moves = tf.exp(scores - peaks) + _TINY
    backwards = tf.transpose(tf.reverse(moves[1:], [0]), [0, 1, 3, 2])
    chains = tf.concat([moves[:-1], backwards], axis=1)
    # After a first matrix of ones, every row of a running product is the recursion's vector.
    chains = tf.pad(chains, [[1, 0], [0, 0], [0, 0], [0, 0]], constant_values=1.0)
    alpha, beta = tf.split(_running_products(chains)[:, :, :1], 2, axis=1)  # [T, B, 1, K]
    reached = tf.expand_dims(tf.squeeze(alpha, 2), 3) * moves
    paths = reached * tf.reverse(beta, [0])
    return tf.math.log(_total(reached) / _total(alpha)) + peaks, paths / _total(paths)


def _running_products(matrices: tf.Tensor) -> tf.Tensor:
    """Each of `matrices` [T, N, K, K] times all before it, scaled so that its largest is 1."""
    steps, shape = tf.shape(matrices)[0], tf.TensorShape([None, None, *matrices.shape[2:]])

    def double(span: tf.Tensor, partial: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        longer = partial[:-span] @ partial[span:]
        longer = longer / tf.reduce_max(longer, [2, 3], keepdims=True) + _TINY
        return 2 * span, tf.concat([partial[:span], longer], axis=0)

    start, shapes = (tf.constant(1), matrices), (tf.TensorShape([]), shape)
    return tf.while_loop(lambda span, _: span < steps, double, start, shapes)[1]


def _total(matrices: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(matrices, [2, 3], keepdims=True)
