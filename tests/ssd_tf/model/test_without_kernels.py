"""The path that a GPU takes, which has TensorFlow's operations alone. Here it runs on the CPU."""

import numpy as np
import pytest
import tensorflow as tf

import ssd_tf
from seqtag.corpora import demo
from ssd_tf.config.methods import NEURAL_METHODS, PRIVATE
from ssd_tf.ops import stack
from tests.ssd_tf.training.test_objective import SEED, setup


def python_operations(function):
    graph = function.graph.as_graph_def()
    nodes = [*graph.node, *(node for inner in graph.library.function for node in inner.node_def)]
    return {node.op for node in nodes if "PyFunc" in node.op}


def traced(objective, batches):
    return stack.Function(lambda: objective.values(batches, SEED)).get_concrete_function()


def one_product(lstm, inputs):
    return inputs @ tf.ones([inputs.shape[-1], lstm.units])


def test_a_kernel_is_seen_in_a_graph():
    assert python_operations(traced(*setup("in_domain")))


@pytest.mark.parametrize("method", NEURAL_METHODS)
def test_a_method_calls_no_python_and_has_the_kernels_losses(method, monkeypatch):
    objective, batches = setup(method)
    with_kernels = objective.values(batches, SEED)
    monkeypatch.setattr(stack, "HAS_GPU", True)
    together = PRIVATE not in objective.network.method.encoders
    for name, value in objective.values(batches, SEED, together=together).items():
        np.testing.assert_allclose(value, with_kernels[name], rtol=1e-4, atol=1e-5, err_msg=name)
    # Keras's own LSTM takes most of the time to trace, so only the next test traces it.
    monkeypatch.setattr(stack.keras.layers.LSTM, "__call__", one_product)
    assert not python_operations(traced(objective, batches))


@pytest.mark.costly
def test_training_takes_that_path_and_learns(monkeypatch):
    monkeypatch.setattr(stack, "HAS_GPU", True)
    monkeypatch.delattr(tf, "numpy_function")
    monkeypatch.delattr(tf, "py_function")
    tagger = ssd_tf.train(
        source=demo.entities("demo_news", "train")[:100],
        target=demo.entities("demo_social", "train"),
        dev=demo.entities("demo_social", "dev")[:40],
        method="mtcl",
        preset="smoke",
    )
    assert tagger.summary["dev"]["f1"] > 85
