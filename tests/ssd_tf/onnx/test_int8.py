import numpy as np
import pytest

from ssd_tf.onnx.export.graph import Graph
from ssd_tf.onnx.export.int8 import Int8, product
from ssd_tf.onnx.runtime.session import Session


def run(build, rows):
    tensors = {}
    g = Graph(tensors)
    graph = g.finish(y=build(g, g.input("x", np.float32, None, rows.shape[1])))
    return Session("test", graph, tensors)({"x": rows})[0]


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def error(found, wanted):
    return (np.linalg.norm(found - wanted, axis=1) / np.linalg.norm(wanted, axis=1)).max()


@pytest.mark.parametrize("width", [64, 37])
def test_a_row_is_as_exact_beside_far_larger_ones_as_alone(width):
    rows, kernel = normal(7, width) * np.logspace(-3, 3, 7, dtype="f")[:, None], normal(width, 40)
    found = run(lambda g, x: product(g, x, kernel), rows)
    assert error(found, rows @ kernel) < 0.02
    for row, among in zip(rows, found, strict=True):
        assert np.array_equal(run(lambda g, x: product(g, x, kernel), row[None])[0], among)


def test_the_largest_levels_do_not_overflow_and_zeros_stay_zero():
    rows, kernel = np.ones((8, 64), "f") * np.arange(8, dtype="f")[:, None], np.ones((64, 16), "f")
    found = run(lambda g, x: product(g, x, kernel), rows)
    np.testing.assert_allclose(found, rows @ kernel, rtol=0.01)


def test_outlying_units_do_not_drown_the_others():
    def outlying(rows):
        rows[:, 0] += 200
        rows[:, 1] *= 30
        return rows

    rows, kernel, bias = outlying(normal(20, 64)), normal(64, 40), normal(40)
    kernel[:2] /= 100
    matrices, wanted = Int8({"layer": outlying(normal(200, 64))}), rows @ kernel + bias
    assert error(run(lambda g, x: product(g, x, kernel), rows) + bias, wanted) > 0.3
    assert error(run(lambda g, x: matrices.dense(g, x, kernel, bias, "layer"), rows), wanted) < 0.06
