"""Random choices as functions of a `seed` [2], so that a resumed run repeats an unbroken one."""

from __future__ import annotations

import tensorflow as tf


def fold(seed: tf.Tensor, number: tf.Tensor | int) -> tf.Tensor:
    """Another seed, independent of `seed` and of those for other numbers."""
    return tf.random.experimental.stateless_fold_in(seed, tf.cast(number, seed.dtype), "philox")


def choose(size: tf.Tensor, count: int, seed: tf.Tensor) -> tf.Tensor:
    """Up to `count` distinct indices below `size`, in random order."""
    draws = tf.random.stateless_uniform([size], seed, alg="philox")
    return tf.math.top_k(draws, tf.minimum(size, count)).indices


def dropout_mask(shape: tf.Tensor, rate: float, seed: tf.Tensor) -> tf.Tensor:
    """Zeros with chance `rate`, and elsewhere the value that makes the mean 1."""
    # Drawing the mask is most of the cost, so each random word decides four units.
    size, dropped = tf.reduce_prod(shape), min(round(256 * rate), 255)
    words = tf.random.stateless_uniform([(size + 3) // 4], seed, None, None, tf.int32, alg="philox")
    draws = tf.reshape(tf.bitcast(words, tf.uint8), [-1])[:size]
    return tf.cast(tf.reshape(draws, shape) >= dropped, tf.float32) * (256 / (256 - dropped))


def dropout(inputs: tf.Tensor, rate: float, seed: tf.Tensor) -> tf.Tensor:
    """`inputs` with a share `rate` of them dropped."""
    return inputs * dropout_mask(tf.shape(inputs), rate, seed) if rate else inputs
