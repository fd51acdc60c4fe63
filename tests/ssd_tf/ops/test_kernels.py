"""Each compiled loop against the plain computation, gradients included."""

import numpy as np
import pytest
import tensorflow as tf

from ssd_tf import layers
from ssd_tf.ops import crf, crf_kernel, lstm_kernel, stack
from ssd_tf.ops.stack import variable

LENGTHS = tf.constant([3, 7, 1, 7, 5])


def assert_same_with_gradients(first, second, sources, tolerance):
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(sources)
        outputs = first(), second()
        losses = [tf.reduce_sum(tf.sin(3 * output)) for output in outputs]
    np.testing.assert_allclose(*outputs, atol=tolerance, rtol=1e-6)
    for source in sources:
        gradients = [tf.convert_to_tensor(tape.gradient(loss, source)) for loss in losses]
        assert np.any(gradients[0])
        np.testing.assert_allclose(*gradients, atol=30 * tolerance)


@pytest.mark.parametrize("scale", [1.0, 20.0])
@pytest.mark.parametrize("units", [1, 37])
def test_the_lstm_is_keras(units, scale):
    layer, real = layers.BiLSTM(units), tf.sequence_mask(LENGTHS)
    inputs = scale * tf.random.stateless_normal([5, 7, 6], [1, 2])
    layer.build(inputs.shape)
    assert_same_with_gradients(
        lambda: layer(inputs, LENGTHS)[real],
        lambda: tf.concat(layer._padded(inputs, LENGTHS), axis=2)[real],
        [inputs, *map(variable, layer.weights)],
        1e-5 * scale,
    )


def test_the_character_lstm_is_keras(monkeypatch):
    layer, owners = layers.CharLSTM(9, 4, 5), tf.repeat(tf.range(5), LENGTHS)
    windows = tf.random.stateless_uniform([len(owners), 3], [1, 2], 0, 9, tf.int32)
    layer.build(windows.shape)

    def run(gpu_path):
        monkeypatch.setattr(stack, "HAS_GPU", gpu_path)
        return layer(windows, owners)

    weights = list(map(variable, layer.weights))
    assert_same_with_gradients(lambda: run(False), lambda: run(True), weights, 1e-5)


def test_tanh_is_within_its_stated_error():
    values = np.concatenate([np.linspace(-12, 12, 20_001), [-1e30, 1e30]]).astype(np.float32)
    np.testing.assert_allclose(
        list(map(lstm_kernel.tanh, values)), np.tanh(values, dtype=float), atol=3e-7
    )


@pytest.mark.parametrize("scale", [1.0, 30.0])
def test_the_crf_is_the_plain_one(scale):
    emissions = scale * tf.random.stateless_normal([5, 7, 4], [1, 2])
    transitions = scale * tf.random.stateless_normal([4, 4], [3, 4])
    given = emissions, transitions, np.random.default_rng(0).integers(4, size=(5, 7)), LENGTHS
    assert_same_with_gradients(
        lambda: crf_kernel.log_likelihood(*given) / scale,
        lambda: crf.log_likelihood(*given) / scale,
        [emissions, transitions],
        1e-5,
    )
