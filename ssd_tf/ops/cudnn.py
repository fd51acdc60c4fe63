"""An LSTM as the call to cuDNN that Keras makes. The tests compare the two calls' arguments.

Keras lays the weights out gate by gate, which with its gradient is fifty operations at each call.
"""

from __future__ import annotations

import tensorflow as tf


def is_available() -> bool:
    """Whether TensorFlow has a GPU of NVIDIA's. Other makers' libraries order the gates apart."""
    return bool(tf.config.list_logical_devices("GPU")) and tf.test.is_built_with_cuda()


def lstm(inputs: tf.Tensor, kernel: tf.Tensor, recurrent: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """The states [B, T, H] of `inputs` [B, T, features], given a Keras LSTM's weights."""
    size, steps, units = tf.shape(inputs)[0], tf.shape(inputs)[1], recurrent.shape[0]
    matrices = [tf.reshape(tf.transpose(matrix), [-1]) for matrix in (kernel, recurrent)]
    start = tf.zeros([size, 1, units])
    states = tf.raw_ops.CudnnRNNV3(
        input=inputs,
        input_h=start,
        input_c=start,
        params=tf.concat([*matrices, tf.zeros(bias.shape), bias], 0),  # cuDNN adds two biases.
        is_training=True,
        rnn_mode="lstm",
        sequence_lengths=tf.fill([size], steps),
        time_major=False,
    )[0]
    return tf.ensure_shape(states, [None, None, units])
