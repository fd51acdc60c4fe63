"""A traced function gives in ONNX Runtime what it gives in TensorFlow."""

import numpy as np
import pytest
import tensorflow as tf

from ssd_tf.onnx.export.graph import Graph
from ssd_tf.onnx.export.operators import OPERATORS
from ssd_tf.onnx.export.tracing import Traced
from ssd_tf.onnx.runtime.session import Session
from ssd_tf.ops.fusing import fused

X = np.random.default_rng(0).normal(size=(3, 5, 4)).astype(np.float32)
IDS = np.array([[2, 0], [1, 1], [0, 2]], np.int32)
SPECS = {"x": tf.TensorSpec([None, None, 4]), "ids": tf.TensorSpec([None, None], tf.int32)}
TABLE = tf.Variable(np.random.default_rng(1).normal(size=(30, 4)).astype(np.float32))

FUNCTIONS = {
    "arithmetic": lambda x, ids: tf.add_n([x * x, -x / 3]) - tf.nn.bias_add(x + 1, TABLE[0]),
    "curves": lambda x, ids: tf.sqrt(tf.exp(x)) + tf.math.log(tf.sigmoid(x)) + tf.tanh(x),
    "activations": lambda x, ids: tf.nn.relu(x) + tf.nn.softmax(x),
    "bounds": lambda x, ids: tf.minimum(tf.maximum(x, -0.5), 0.5),
    "choices": lambda x, ids: tf.where(x > 0, x, tf.cast(x < -1, tf.float32)),
    "integers": lambda x, ids: tf.cast(tf.equal(ids, tf.range(tf.shape(ids)[1]) * 2), tf.float32),
    "extremes": lambda x, ids: tf.reduce_max(x, 1) - tf.reduce_min(x, -2),
    "totals": lambda x, ids: tf.reduce_sum(x, [0, 2], True) + tf.reduce_mean(x) + tf.reduce_prod(x),
    "products": lambda x, ids: tf.matmul(x, x, transpose_b=True) @ (x[0] @ tf.transpose(x[1])),
    "transposed": lambda x, ids: tf.matmul(x[0], x[1], transpose_a=True),
    "tensordot": lambda x, ids: tf.tensordot(x, TABLE[:4], 1),
    "gathers": lambda x, ids: tf.gather(x, ids[0], axis=1) + tf.gather(TABLE, ids),
    "stacks": lambda x, ids: tf.concat([tf.stack(tf.unstack(x, axis=2)[::-1], -1), x], 1),
    "new axes": lambda x, ids: x[None, ..., None, 1] + tf.expand_dims(x[:, :, -1], -1),
    "slices": lambda x, ids: x[1:, ::-2, :-1],
    "varying slices": lambda x, ids: x[ids[0, 0], : tf.shape(ids)[0]],
    "one hot": lambda x, ids: tf.one_hot(ids, 4, axis=1) + tf.one_hot(1, tf.shape(ids)[1]),
    "running totals": lambda x, ids: tf.cumsum(x) + tf.cumsum(x, 1, exclusive=True, reverse=True),
    "splits": lambda x, ids: tf.split(x, 2, 2)[1] + tf.nn.softplus(tf.split(x, [3, 1], -1)[1]),
    "a constant": lambda x, ids: tf.identity(TABLE),
}


def traced(function):
    return Traced(lambda x, ids: {"y": function(x, ids)}, SPECS)


def run(function):
    tensors = {}
    g = Graph(tensors)
    return Session("test", g.finish(**traced(function).write(g)), tensors)({"x": X, "ids": IDS})[0]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_result_is_tensorflows(name):
    found, wanted = run(FUNCTIONS[name]), FUNCTIONS[name](tf.constant(X), tf.constant(IDS))
    assert found.shape == wanted.shape
    np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-6)


def test_those_functions_use_every_operator():
    used = {op.type for function in FUNCTIONS.values() for op in traced(function)._steps}
    assert set(OPERATORS) - used == set()


def test_an_unknown_operation_is_named_unless_a_mark_stands_for_it():
    with pytest.raises(NotImplementedError, match=r"Erf.*has no ONNX form"):
        run(lambda x, ids: tf.math.erf(x))
    found = run(lambda x, ids: fused(x * (1 + tf.math.erf(x / 2**0.5)) / 2, "gelu", x))
    np.testing.assert_allclose(found, tf.nn.gelu(X), atol=1e-6)


def test_a_gather_by_batch_is_refused():
    with pytest.raises(NotImplementedError, match="batch_dims"):
        run(lambda x, ids: tf.gather(x, ids, batch_dims=1))


def test_a_mark_adds_nothing_outside_an_export():
    traced(lambda x, ids: x)
    x = tf.constant(X)
    assert fused(x, "gelu", x) is x
