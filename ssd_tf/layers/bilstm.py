"""The sequence model G_r of Eqs. 4 and 5."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import DTYPE, Layer, Shape, use_kernels
from ssd_tf.ops import cudnn
from ssd_tf.ops.fusing import fused
from ssd_tf.ops.lstm_kernel import recur
from ssd_tf.ops.stack import keras, variable


class BiLSTM(Layer):
    """Two Keras LSTMs, the second reading each sentence from its last real token.

    Padding then always comes after the real tokens, so neither LSTM needs a mask. Their weights run
    through `ops.cudnn` on NVIDIA's GPUs, Keras on others, and `ops.lstm_kernel` without a GPU.
    TensorFlow's own fused kernel is slower, and in `BlockLSTMV2` its gradient is wrong.

    Args:
        units: The width of each direction.

    Example:
        >>> BiLSTM(units=4)(tf.ones([2, 5, 3]), tf.constant([5, 2])).shape
        TensorShape([2, 5, 8])
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.forward = keras.layers.LSTM(units, return_sequences=True, dtype=DTYPE)
        self.backward = keras.layers.LSTM(units, return_sequences=True, dtype=DTYPE)

    def build(self, input_shape: Shape) -> None:
        self.forward.build(tuple(input_shape))
        self.backward.build(tuple(input_shape))
        self.built = True

    def call(self, inputs: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """[B, T, features] to [B, T, 2 * units]."""
        if use_kernels():
            size, steps = tf.shape(inputs)[0], tf.shape(inputs)[1]
            rows = tf.reshape(inputs, [-1, inputs.shape[2]])
            states = tf.concat(self._through_kernel(rows, tf.range(size) * steps, lengths), axis=1)
            states = tf.reshape(states, [size, steps, 2 * self.units])
        else:
            states = tf.concat(self._padded(inputs, lengths), axis=2)
        return fused(states, "bilstm", inputs, lengths, *self.both_ways)

    @property
    def both_ways(self) -> list[tf.Tensor]:
        """The kernel, the recurrent kernel and the bias: the forward LSTM's, then the other's."""
        return [variable(weight) for weight in (*self.forward.weights, *self.backward.weights)]

    def last_states(self, rows: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """Each direction's last state [B, 2 * units], for sequences end to end in [N, features].

        Example:
            >>> layer = BiLSTM(units=4)
            >>> layer.build((None, None, 3))
            >>> layer.last_states(tf.ones([7, 3]), tf.constant([5, 2])).shape
            TensorShape([2, 8])
        """
        starts = tf.cumsum(lengths, exclusive=True)
        if use_kernels():
            forward, backward = self._through_kernel(rows, starts, lengths)
            ends = [tf.gather(forward, starts + lengths - 1), tf.gather(backward, starts)]
        else:
            steps = tf.minimum(tf.range(tf.reduce_max(lengths)), lengths[:, None] - 1)
            padded = tf.gather(rows, starts[:, None] + steps)
            forward, backward = self._padded(padded, lengths)
            ends = [tf.gather(forward, lengths - 1, batch_dims=1), backward[:, 0]]
        return tf.concat(ends, axis=1)

    def _through_kernel(
        self, rows: tf.Tensor, starts: tf.Tensor, lengths: tf.Tensor
    ) -> list[tf.Tensor]:
        """Each direction's states [N, units] of sequences that lie within `rows` [N, features]."""
        states = []
        for layer in (self.forward, self.backward):
            kernel, recurrent, bias = map(variable, layer.weights)
            projected = tf.nn.bias_add(tf.matmul(rows, kernel), bias)
            states.append(recur(projected, recurrent, starts, lengths, layer is self.backward))
        return states

    def _padded(self, inputs: tf.Tensor, lengths: tf.Tensor) -> list[tf.Tensor]:
        """Each direction's states [B, T, units], by TensorFlow's operations alone."""

        def run(layer: Any, sequence: tf.Tensor) -> tf.Tensor:
            if cudnn.is_available():
                return cudnn.lstm(sequence, *map(variable, layer.weights))
            return layer(sequence)

        def reverse(sequence: tf.Tensor) -> tf.Tensor:
            return tf.reverse_sequence(sequence, lengths, seq_axis=1, batch_axis=0)

        return [run(self.forward, inputs), reverse(run(self.backward, reverse(inputs)))]
