import numpy as np
import pytest
import tensorflow as tf

from ssd_tf import layers
from ssd_tf.ops.stack import keras, variable
from ssd_tf.training.optimizer import LazyAdam

INPUTS = tf.random.stateless_normal([2, 5, 6], [1, 2])
LENGTHS = tf.constant([5, 3])


every_layer = pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        (layers.BiLSTM, {"units": 3}),
        (layers.CharCNN, {"characters": 9, "size": 2, "filters": 3}),
        (layers.CharLSTM, {"characters": 9, "size": 2, "filters": 3}),
        (layers.LanguageModel, {"words": 5}),
        (layers.CRF, {"tags": ("O", "B-X", "I-X")}),
        (layers.PairwiseCRF, {"tags": ("NN", "VB")}),
        (layers.Critic, {"first_size": 2, "hidden_size": 3}),
        (layers.Decoder, {"hidden_size": 2, "output_size": 3}),
        (layers.DomainPredictor, {"hidden_size": 2}),
        (layers.Encoder, {"units": 3, "heads": 2, "head_size": 4, "residual": False}),
        (layers.SelfAttention, {"heads": 2, "head_size": 4, "residual": True}),
        (layers.Projection, {"size": 3}),
        (layers.WordEmbedding, {"trained_words": 4, "frozen_words": 2, "size": 3}),
    ],
)


@every_layer
def test_a_global_policy_leaves_every_part_float32(kind, arguments):
    keras.mixed_precision.set_global_policy("mixed_float16")
    try:
        layer = kind(**arguments)
        layer.build((None, None, 6))
    finally:
        keras.mixed_precision.set_global_policy("float32")
    assert {part.compute_dtype for part in layer._flatten_layers()} == {"float32"}


@every_layer
def test_the_config_round_trips_and_every_weight_has_a_name(kind, arguments):
    layer = kind.from_config(kind(**arguments).get_config())
    assert {name: getattr(layer, name) for name in arguments} == arguments
    layer.build((None, None, 6))
    named = layer.variables_by_name("layer").values()
    assert sorted(map(id, named)) == sorted(id(variable(weight)) for weight in layer.weights)


@pytest.mark.parametrize("gpu_path", [False, True])
def test_the_bilstm_is_keras_bidirectional_with_a_mask(gpu_path, monkeypatch):
    monkeypatch.setattr("ssd_tf.ops.stack.HAS_GPU", gpu_path)
    ours, mask = layers.BiLSTM(4), tf.sequence_mask(LENGTHS)
    outputs = ours(INPUTS, LENGTHS)
    theirs = keras.layers.Bidirectional(keras.layers.LSTM(4, return_sequences=True))
    theirs(INPUTS)
    theirs.set_weights(ours.forward.get_weights() + ours.backward.get_weights())
    np.testing.assert_allclose(outputs[mask], theirs(INPUTS, mask=mask)[mask], atol=1e-5)


def test_attention_as_printed_is_keras_multi_head_attention():
    ours = layers.SelfAttention(heads=2, head_size=4, residual=False)
    outputs = ours(INPUTS, LENGTHS)
    theirs = keras.layers.MultiHeadAttention(2, 4, use_bias=False)
    theirs(INPUTS, INPUTS)
    projections = ours.projection.get_weights()[0].reshape(6, 3, 2, 4).transpose(1, 0, 2, 3)
    theirs.set_weights([*projections, ours.merge.get_weights()[0].reshape(2, 4, 6)])
    mask = tf.tile(tf.sequence_mask(LENGTHS)[:, None], [1, 5, 1])
    np.testing.assert_allclose(outputs, theirs(INPUTS, INPUTS, attention_mask=mask), atol=1e-5)


def test_the_character_cnn_is_a_convolution_and_a_maximum():
    layer, words = layers.CharCNN(9, 2, 3), [[1, 4, 5, 6, 1], [1, 7, 1]]
    windows = [word[i : i + 3] for word in words for i in range(len(word) - 2)]
    outputs = layer(tf.constant(windows), tf.constant([0, 0, 0, 1]))
    kernel = layer.convolution.get_weights()[0].reshape(3, 2, 3)
    for word, output in zip(words, outputs, strict=True):
        convolved = tf.nn.conv1d(tf.gather(variable(layer.embedding), [word]), kernel, 1, "VALID")
        np.testing.assert_allclose(output, np.tanh(np.max(convolved[0], axis=0)), atol=1e-6)


@pytest.mark.parametrize("gpu_path", [False, True])
@pytest.mark.parametrize("sparse", [False, True])
def test_lazy_adam_is_keras_adam_on_the_rows_that_it_touches(sparse, gpu_path, monkeypatch):
    monkeypatch.setattr("ssd_tf.ops.stack.HAS_GPU", gpu_path)
    start = np.arange(8, dtype=np.float32).reshape(4, 2)
    ours, theirs = tf.Variable(start), tf.Variable(start)
    lazy, adam = LazyAdam({"w": ours}, 1.0), keras.optimizers.Adam(0.1, global_clipnorm=1.0)

    def loss(table):
        rows = tf.gather(table, [0, 2, 2]) if sparse else tf.one_hot([0, 2, 2], 4) @ table
        return tf.reduce_sum(tf.sin(rows))

    for _ in range(5):
        with tf.GradientTape() as tape:
            value = loss(theirs)
        tf.function(lambda: lazy.minimise(loss(ours), 0.1))()
        adam.apply_gradients([(tf.convert_to_tensor(tape.gradient(value, theirs)), theirs)])
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert (ours.numpy() != start).any(axis=1).tolist() == [True, False, True, False]
