"""A linear-chain CRF's likelihood, as pure functions of scores.

Shapes: B sentences, T tokens, K tags.
    emissions [B, T, K]: the score of each tag at each token.
    transitions: the score of [previous tag, tag], either [K, K] or, for Eq. 9, [B, T, K, K] with a
        matrix for each token. The first token's is not used.
    lengths [B]: real tokens, at least 1. What lies beyond is ignored.
"""

from __future__ import annotations

import tensorflow as tf

# The least weight of a pair. It keeps the gradient finite at a tag that no legal path reaches.
_TINY = {tf.float64: 1e-300, tf.float32: 1e-30}


def log_likelihood(
    emissions: tf.Tensor, transitions: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor
) -> tf.Tensor:
    """log p(tags | sentence), Eq. 9. [B]"""
    gold = path_score(emissions, transitions, tags, lengths)
    return gold - log_partition(emissions, transitions, lengths)


def path_score(
    emissions: tf.Tensor, transitions: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor
) -> tf.Tensor:
    """The log of Eq. 9's numerator. [B]"""
    real = tf.sequence_mask(lengths, tf.shape(tags)[1])  # [B, T]
    chosen = tf.one_hot(tags, tf.shape(emissions)[2], dtype=emissions.dtype)  # [B, T, K]
    if transitions.shape.rank == 2:
        rows = tf.tensordot(chosen[:, :-1], transitions, 1)  # [B, T-1, K]
    else:
        rows = tf.reduce_sum(chosen[:, :-1, :, None] * transitions[:, 1:], axis=2)
    scores = emissions + tf.pad(rows, [[0, 0], [1, 0], [0, 0]])
    return tf.reduce_sum(tf.where(real, tf.reduce_sum(chosen * scores, axis=2), 0.0), axis=1)


def log_partition(
    emissions: tf.Tensor, transitions: tf.Tensor, lengths: tf.Tensor, dtype: tf.DType = tf.float64
) -> tf.Tensor:
    """The log of Eq. 9's denominator, by the forward algorithm. [B]

    Each log-sum-exp is a matrix product of exponentials, so a step takes K of them and not K * K.
    Double precision keeps that exact for scores up to about 690 apart, and single for 60.
    """
    steps = tf.cast(tf.transpose(emissions, [1, 0, 2]), dtype)  # [T, B, K]
    pairs = tf.cast(transitions, dtype)
    peaks = tf.stop_gradient(tf.reduce_max(pairs, axis=[-2, -1], keepdims=True))
    weights = tf.exp(pairs - peaks) + _TINY[dtype]
    shared = transitions.shape.rank == 2
    if shared:
        inputs = (steps + peaks,)
    else:
        time_major = tf.transpose(weights, [1, 0, 2, 3])
        inputs = (steps + tf.transpose(peaks[..., 0], [1, 0, 2]), time_major)  # type: ignore[assignment]

    def advance(alpha: tf.Tensor, step: tuple[tf.Tensor, ...]) -> tf.Tensor:
        peak = tf.stop_gradient(tf.reduce_max(alpha, axis=1, keepdims=True))
        mass = tf.exp(alpha - peak)
        moved = mass @ weights if shared else tf.squeeze(mass[:, None] @ step[1], 1)
        return tf.math.log(moved) + peak + step[0]

    # tf.scan needs a step, so the sequence is rotated: its first token is run last, and dropped.
    rotated = tuple(tf.roll(part, -1, axis=0) for part in inputs)
    alphas = tf.concat([steps[:1], tf.scan(advance, rotated, steps[0])], axis=0)  # [T+1, B, K]
    ends = tf.one_hot(lengths - 1, tf.shape(alphas)[0], axis=0, dtype=dtype)
    last = tf.reduce_sum(alphas * ends[:, :, None], axis=0)
    return tf.cast(tf.reduce_logsumexp(last, axis=1), emissions.dtype)
