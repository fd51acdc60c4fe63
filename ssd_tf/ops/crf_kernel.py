"""`ssd_tf.ops.crf.log_likelihood` for one transition matrix. The shapes are that module's.

The gradient is the gold counts less the expected ones, so one pass gives it with the value.
"""

from __future__ import annotations

from collections.abc import Callable

import numba
import numpy as np
import tensorflow as tf

from seqtag.system.deferred import register_steps
from seqtag.system.kernels import kernel
from seqtag.tagging.recursions import scaled_forward_backward

register_steps()
# Not cached: numba's cache ignores these options, and would confuse it with decoding's form.
forward_backward = numba.njit(
    scaled_forward_backward, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy"
)


def log_likelihood(
    emissions: tf.Tensor, transitions: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor
) -> tf.Tensor:
    """log p(tags | sentence). [B]"""

    @tf.custom_gradient
    def operation(emissions: tf.Tensor, transitions: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        value, by_token, by_pair = tf.numpy_function(
            _with_gradients, [emissions, transitions, tags, lengths], [tf.float32] * 3, False
        )

        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            weights = upstream[:, None, None]
            pairs = tf.ensure_shape(tf.reduce_sum(weights * by_pair, axis=0), transitions.shape)
            return tf.ensure_shape(weights * by_token, emissions.shape), pairs

        return tf.ensure_shape(value, [None]), gradient

    return operation(emissions, transitions)


@kernel(error_model="numpy")
def _with_gradients(
    emissions: np.ndarray, transitions: np.ndarray, tags: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count, _, size = emissions.shape
    values, by_token = np.empty(count, np.float32), np.zeros(emissions.shape, np.float32)
    by_pair, top = np.empty((count, size, size), np.float32), np.float64(transitions.max())
    moved = np.exp(transitions.astype(np.float64) - top).reshape(1, size, size)
    for b in range(count):
        length, value = lengths[b], 0.0
        emitted, pairs = np.empty((length, size)), np.zeros((size, size))
        for t in range(length):
            peak = np.float64(emissions[b, t].max())
            value += emissions[b, t, tags[b, t]] - peak
            for k in range(size):
                emitted[t, k] = np.exp(emissions[b, t, k] - peak)
        alpha, beta, scale = forward_backward(emitted, moved)
        for t in range(length):
            value -= np.log(scale[t])
            for k in range(size):
                by_token[b, t, k] = (k == tags[b, t]) - alpha[t, k] * beta[t, k]
                emitted[t, k] *= beta[t, k] / scale[t]
            for j in range(size if t else 0):
                for k in range(size):
                    pairs[j, k] += alpha[t - 1, j] * emitted[t, k]
        for j in range(size):
            for k in range(size):
                by_pair[b, j, k] = -pairs[j, k] * moved[0, j, k]
        for t in range(1, length):
            value += transitions[tags[b, t - 1], tags[b, t]] - top
            by_pair[b, tags[b, t - 1], tags[b, t]] += 1
        values[b] = value
    return values, by_token, by_pair
