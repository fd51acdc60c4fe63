"""Random choices as functions of a `seed` [2], so that a resumed run repeats an unbroken one."""

from __future__ import annotations

import functools

import tensorflow as tf

# As functions of their own, the draws are traced once in a process. Outside XLA, TensorFlow's
# default generator is Philox on any device. Asking for it by name takes twenty more operations.
_traced_once = functools.partial(tf.function, autograph=False)
SEED, _COUNT = tf.TensorSpec([2], tf.int64), tf.TensorSpec([], tf.int32)


@_traced_once(input_signature=[SEED, tf.TensorSpec([], tf.int64)])
def fold(seed: tf.Tensor, number: tf.Tensor | int) -> tf.Tensor:
    """Another seed, independent of `seed` and of those for other numbers."""
    return tf.random.experimental.stateless_fold_in(seed, number)


@_traced_once(input_signature=[_COUNT, _COUNT, SEED])
def choose(size: tf.Tensor, count: int, seed: tf.Tensor) -> tf.Tensor:
    """Up to `count` distinct indices below `size`, in random order."""
    draws = tf.random.stateless_uniform([size], seed)
    return tf.math.top_k(draws, tf.minimum(size, count)).indices


@_traced_once(input_signature=[_COUNT, SEED])
def _random_bytes(size: tf.Tensor, seed: tf.Tensor) -> tf.Tensor:
    words = tf.random.stateless_uniform([(size + 3) // 4], seed, None, None, tf.int32)
    return tf.reshape(tf.bitcast(words, tf.uint8), [-1])[:size]


def dropout_mask(shape: tf.Tensor, rate: float, seed: tf.Tensor) -> tf.Tensor:
    """Zeros with chance `rate`, and elsewhere the value that makes the mean 1."""
    # Drawing the mask is most of the cost, so each random word decides four units.
    draws, dropped = _random_bytes(tf.reduce_prod(shape), seed), min(round(256 * rate), 255)
    return tf.cast(tf.reshape(draws, shape) >= dropped, tf.float32) * (256 / (256 - dropped))


def dropout(inputs: tf.Tensor, rate: float, seed: tf.Tensor) -> tf.Tensor:
    """`inputs` with a share `rate` of them dropped."""
    return inputs * dropout_mask(tf.shape(inputs), rate, seed) if rate else inputs
