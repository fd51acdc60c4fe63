"""The sequence model G_r of Eqs. 4 and 5."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ssd_tf.layers.base import Layer, Shape
from ssd_tf.stack import HAS_GPU, keras, variable


class BiLSTM(Layer):
    """Two Keras LSTMs, the second reading each sentence from its last real token.

    Padding then always comes after the real tokens, so neither LSTM needs a mask and both stay
    eligible for the cuDNN kernel. Without a GPU, their weights run through TensorFlow's fused
    CPU kernel instead.

    Args:
        units: The width of each direction.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.forward = keras.layers.LSTM(units, return_sequences=True)
        self.backward = keras.layers.LSTM(units, return_sequences=True)

    def build(self, input_shape: Shape) -> None:
        self.forward.build(tuple(input_shape))
        self.backward.build(tuple(input_shape))
        self.built = True

    def call(self, inputs: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """[B, T, features] to [B, T, 2 * units]."""

        def run(lstm: Any, sequence: tf.Tensor) -> tf.Tensor:
            return lstm(sequence) if HAS_GPU else fused_lstm(lstm, sequence)

        def reverse(sequence: tf.Tensor) -> tf.Tensor:
            return tf.reverse_sequence(sequence, lengths, seq_axis=1, batch_axis=0)

        backward = reverse(run(self.backward, reverse(inputs)))
        return tf.concat([run(self.forward, inputs), backward], axis=2)


def fused_lstm(lstm: Any, inputs: tf.Tensor) -> tf.Tensor:
    """What the Keras layer `lstm` computes, in one operation.

    `BlockLSTMV2` shares Keras's order of gates, but its gradient is wrong in TensorFlow 2.15 and
    2.22. `BlockLSTM` is right, and wants the middle two gates swapped.
    """

    def reorder(weight: tf.Tensor) -> tf.Tensor:
        input_gate, forget_gate, candidate, output_gate = tf.split(weight, 4, axis=-1)
        return tf.concat([input_gate, candidate, forget_gate, output_gate], axis=-1)

    kernel, recurrent_kernel, bias = map(variable, lstm.weights)
    state = tf.zeros([tf.shape(inputs)[0], lstm.units])
    no_peephole = tf.zeros([lstm.units])
    outputs = tf.raw_ops.BlockLSTM(
        seq_len_max=tf.shape(inputs, out_type=tf.int64)[1],
        x=tf.transpose(inputs, [1, 0, 2]),
        cs_prev=state,
        h_prev=state,
        w=reorder(tf.concat([kernel, recurrent_kernel], axis=0)),
        wci=no_peephole,
        wcf=no_peephole,
        wco=no_peephole,
        b=reorder(bias),
        forget_bias=0.0,
        cell_clip=-1.0,
    )
    return tf.transpose(outputs.h, [1, 0, 2])
