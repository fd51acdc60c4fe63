"""What training promises on a GPU, as far as a CPU can show it."""

import os
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework import config as tf_config

import ssd_tf
from benchmarks import launches
from seqtag import UserError
from seqtag.corpora import demo
from ssd_tf import layers
from ssd_tf.ops import cudnn, stack
from ssd_tf.ops.stack import variable
from ssd_tf.training import sampling
from ssd_tf.training.optimizer import LazyAdam
from ssd_tf.training.steps import Steps
from tests.ssd_tf.training.test_objective import SEED, fresh

TARGET = demo.entities("demo_social", "train")[:40]
SSD = {"source": demo.entities("demo_news", "train")[:40], "method": "ssd", "preset": "smoke"}
SSD |= {"target": TARGET, "dev": TARGET[:10], "encoder": "none", "calibrate": False}
SPANS = {"target": TARGET, "method": "spans", "preset": "smoke", "folds": 0, "calibrate": False}
SPANS["encoder"] = Path(__file__).parents[2] / "stored/encoders/bert"

# With determinism on, TensorFlow's GPU kernels for these raise, or work on a copy on the host.
UNFIT = ("Scatter", "Bincount", "SoftmaxCrossEntropy", "FusedBatchNormGrad", "SparseTensorDense")


@pytest.fixture
def on_a_gpu(monkeypatch):
    """The GPU's path, in a process that a command has set up."""
    monkeypatch.setattr(stack, "HAS_GPU", True)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    stack.configure_process()
    yield
    tf_config.disable_op_determinism()
    tf.config.experimental.enable_tensor_float_32_execution(True)


def unfit(function):
    """The operations of a traced function that do not suit a GTX card, or a repeatable run."""
    graph = function.graph.as_graph_def()
    nodes = [*graph.node, *(node for inner in graph.library.function for node in inner.node_def)]
    slow = tf.float64.as_datatype_enum, tf.bfloat16.as_datatype_enum
    return {
        node.op
        for node in nodes
        if any(part in node.op for part in UNFIT)
        or any(attribute.type in slow for attribute in node.attr.values())
        if not (node.op.startswith("FusedBatchNormGrad") and node.attr["is_training"].b)
        if not node.op.startswith("TensorList")
    }


def test_the_commands_ask_for_repeatable_full_precision_on_a_gpu(on_a_gpu):
    assert tf_config.is_op_determinism_enabled()
    assert not tf.config.experimental.tensor_float_32_execution_enabled()


def test_the_check_sees_a_scatter_and_double_precision():
    def both(x):
        return tf.scatter_nd([[0]], x, [2]), tf.cast(x, tf.float64)

    assert unfit(tf.function(both).get_concrete_function(tf.ones(1))) >= {"ScatterNd", "Cast"}


@pytest.mark.costly
@pytest.mark.parametrize("method", ["ssd_plus", "cltl", "mtcl", "layer_adaptation"])
def test_every_operation_of_a_networks_step_suits_a_gpu(method, on_a_gpu):
    objective, batches = fresh(method)
    with launches.as_on_a_gpu():
        steps = Steps(objective)
        step = steps._model_step(False, steps._go_together(batches))
        assert not unfit(step.get_concrete_function())


@pytest.mark.costly
def test_every_operation_that_tunes_adapters_suits_a_gpu(on_a_gpu, monkeypatch):
    traced = []

    def run_steps(task, steps, batch_of, step, *_):
        traced.append(step.get_concrete_function())
        return steps

    monkeypatch.setattr("ssd_tf.methods.spans.tuning.run_steps", run_steps)
    assert ssd_tf.train(**SPANS).summary["adapters_tuned"]
    assert [unfit(each) for each in traced] == [set()]


def test_our_call_to_cudnn_is_the_one_that_keras_makes(monkeypatch):
    lstm, inputs, calls = layers.BiLSTM(4).forward, tf.random.stateless_normal([2, 5, 3], SEED), []
    lstm.build(inputs.shape)
    weights = list(map(variable, lstm.weights))
    weights[2].assign(tf.range(16.0))

    def record(**given):
        calls.append(given)
        return tf.zeros([2, 5, 4]), given["input_h"], given["input_c"], None, None

    with launches.as_on_a_gpu(record):
        cudnn.lstm(inputs, *weights)
        # Keras 2 makes this call when it has a mask, and an older one when it has none.
        lstm(inputs, mask=None if stack.KERAS_3 else tf.ones([2, 5], tf.bool))
    ours, theirs = ({name: np.asarray(x) for name, x in call.items()} for call in calls)
    np.testing.assert_equal(ours, theirs)


def test_the_default_generator_draws_what_philox_does():
    """Seeded results and stored checkpoints were made with that one."""
    wanted = tf.random.experimental.stateless_fold_in(SEED, np.int64(3), "philox")
    np.testing.assert_array_equal(sampling.fold(SEED, 3), wanted)
    draws = tf.random.stateless_uniform([50], SEED, alg="philox")
    np.testing.assert_array_equal(sampling.choose(50, 50, SEED), np.argsort(-draws))
    words = tf.random.stateless_uniform([5], SEED, None, None, tf.int32, alg="philox")
    assert sampling._random_bytes(20, SEED).numpy().tobytes() == words.numpy().tobytes()


@pytest.mark.parametrize("gpu_path", [False, True])
def test_rows_and_variables_that_a_step_does_not_use_stand_still(gpu_path, monkeypatch):
    monkeypatch.setattr(stack, "HAS_GPU", gpu_path)
    table, late = tf.Variable(tf.ones([3, 1])), tf.Variable([1.0])
    adam = LazyAdam({"table": table, "late": late}, 100.0, {"late": 0.5})
    tf.function(lambda: adam.minimise(tf.gather(table, [0]), 0.1))()
    tf.function(lambda: adam.minimise(tf.gather(table, [1]) + late, 0.1))()
    assert table.numpy()[[0, 2], 0] == pytest.approx([0.9, 1], abs=1e-4)
    assert late.numpy() == pytest.approx([0.95], abs=1e-4)  # Adam's first step is its rate.
    assert [adam.state[f"{name}/steps"].numpy() for name in ("table", "late")] == [2, 1]


def test_batches_that_would_be_mostly_padding_are_encoded_apart(on_a_gpu):
    objective, batches = fresh("multi")

    def together(*shapes):
        pairs = zip(batches.items(), shapes, strict=True)
        shaped = {domain: batch._replace(words=np.zeros(x)) for (domain, batch), x in pairs}
        return Steps(objective)._go_together(shaped)

    assert together((64, 128), (64, 128))
    assert not together((600, 1), (5, 128))


@pytest.mark.costly
def test_the_losses_follow_the_cpus_step_by_step(monkeypatch):
    def curves(gpu_path):
        monkeypatch.setattr(stack, "HAS_GPU", gpu_path)
        objective, batches = fresh(learning_rate=0.003)
        steps, found = Steps(objective), []
        for step in range(30):
            if step % 10 == 0:
                steps.critics({name: [x] for name, x in batches.items()}, np.array([1, step]))
            found.append(steps.model(batches, np.array([0, step]))())
        return found

    for ours, theirs in zip(curves(True), curves(False), strict=True):
        assert ours == pytest.approx(theirs, rel=1e-3, abs=1e-3)


@pytest.mark.costly
def test_a_killed_run_resumes_exactly_and_its_model_tags_alike_on_a_cpu(on_a_gpu, monkeypatch):
    def kill(now):
        if now.task == "training" and now.done == 25:
            raise KeyboardInterrupt

    job = SSD | {"method": "multi", "rounds": 1, "learning_rate": 0.005}
    unbroken, seen = ssd_tf.train(**job), []
    with pytest.raises(KeyboardInterrupt):
        ssd_tf.train(**job, checkpoint="state", progress=kill)
    resumed = ssd_tf.train(**job, checkpoint="state", progress=seen.append)
    assert next(now.done for now in seen if now.task == "training") == 20
    assert resumed.summary["best_step"] == 40
    for name, weight in unbroken.network.variables.items():
        np.testing.assert_array_equal(resumed.network.variables[name], weight, name)
    text = [sentence.tokens for sentence in demo.entities("demo_social", "test")[:50]]
    tags = resumed.tag(text)
    assert any(tag != "O" for row in tags for tag in row)
    resumed.save("model")
    monkeypatch.setattr(stack, "HAS_GPU", False)
    assert ssd_tf.load("model").tag(text) == tags


@pytest.mark.parametrize(
    ("job", "step", "advice"),
    [
        (SSD, "training.steps.Steps.model", r"`batch_size` \(now 16\)\. Lower `source_batch_size`"),
        (SPANS, "methods.spans.tuning.run_steps", r"`span_batch` \(now 8\)"),
    ],
)
def test_running_out_of_memory_names_the_setting_to_lower(job, step, advice, on_a_gpu, monkeypatch):
    def exhaust(*_):
        raise tf.errors.ResourceExhaustedError(None, None, "OOM when allocating tensor")

    monkeypatch.setattr(f"ssd_tf.{step}", exhaust)
    with pytest.raises(UserError, match=f"^The GPU ran out of memory in training. Lower {advice}"):
        ssd_tf.train(**job)
