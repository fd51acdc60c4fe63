"""A library call leaves its caller's process as it found it."""

import logging
import random
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.eager import context

import ssd_tf
from ssd_tf import probes
from ssd_tf.ops import device, gpus, stack
from ssd_tf.ops.stack import keras

BRIEF = {"preset": "smoke", "pretrain_steps": 0, "rounds": 1, "model_steps": 2, "folds": 0}
BRIEF["encoder"] = "none"


def test_the_callers_generators_go_on_as_if_nothing_had_trained(corpora, monkeypatch):
    def draws():
        ours = random.random(), np.random.rand(), float(tf.random.uniform([]))
        return *ours, float(keras.initializers.RandomUniform()([1])[0])

    monkeypatch.setattr(probes, "_CRITIC_STEPS", probes._CRITIC_CHECKS)
    rows, found = np.random.default_rng(0).normal(size=(40, 2)), []
    for callers_seed in (1, 2):
        keras.utils.set_random_seed(callers_seed)
        wanted = draws()
        keras.utils.set_random_seed(callers_seed)
        tagger = ssd_tf.train(target=corpora["dev"], **BRIEF)
        tagger.save("model", overwrite=True)
        ssd_tf.load("model")
        nats = probes.information(rows, rows, np.arange(40), seed=0)
        assert draws() == wanted
        found.append([nats, *(v.numpy() for v in tagger.network.variables.values())])
    np.testing.assert_equal(*found)


def test_training_leaves_tensorflows_settings_and_the_global_policy_alone():
    program = f"""
import tensorflow as tf, ssd_tf
from seqtag.corpora import demo
tf.keras.mixed_precision.set_global_policy("mixed_float16")
def state():
    threads = tf.config.threading.get_intra_op_parallelism_threads()
    policy = tf.keras.mixed_precision.global_policy().name
    return threads, tf.config.optimizer.get_experimental_options(), policy
before = state()
tagger = ssd_tf.train(target=demo.entities("demo_social", "dev"), **{BRIEF})
assert state() == before, (before, state())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("large", "threads"), [(False, [1]), (True, [])])
def test_only_large_operations_are_split_over_the_cores(large, threads, monkeypatch):
    chosen = []
    monkeypatch.delenv("TF_NUM_INTRAOP_THREADS", raising=False)
    monkeypatch.setattr(tf.config.threading, "get_intra_op_parallelism_threads", lambda: 0)
    monkeypatch.setattr(tf.config.threading, "set_intra_op_parallelism_threads", chosen.append)
    stack.configure_process(large_operations=large)
    assert chosen == threads


def test_the_arithmetic_optimiser_is_off_for_our_functions_alone():
    def rewritten(compile_):
        with context.collect_graphs(optimized=True) as graphs:
            compile_(lambda a, b, c: a + b + c + a)(*(tf.fill([2], x) for x in (1.0, 2.0, 3.0)))
        return any("ArithmeticOptimizer" in node.name for graph in graphs for node in graph.node)

    tf.config.optimizer.set_experimental_options({"arithmetic_optimization": True})
    try:
        assert [rewritten(stack.Function), rewritten(tf.function)] == [False, True]
    finally:
        stack.configure_process()


@pytest.mark.parametrize(
    ("listed", "visible", "warned"),
    [("Made-up 9000\n", None, True), ("Made-up 9000\n", "-1", False), (None, None, False)],
)
def test_a_gpu_that_tensorflow_lacks_gets_a_warning(listed, visible, warned, monkeypatch, caplog):
    def driver(command, **_):
        if listed is None:
            raise FileNotFoundError(command[0])
        return subprocess.CompletedProcess(command, 0, listed)

    monkeypatch.setattr(subprocess, "run", driver)
    monkeypatch.setattr("ssd_tf.ops.gpus._listed", gpus._listed.__wrapped__)
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: [])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    device.warn_of_unusable_gpu()
    assert ("GPU (Made-up 9000) that TensorFlow cannot use" in caplog.text) == warned


def test_the_device_is_named_and_recorded(corpora, caplog):
    caplog.set_level(logging.INFO)
    tagger = ssd_tf.train(target=corpora["dev"], **BRIEF)
    assert tagger.summary["device"][:3] == ("GPU" if stack.HAS_GPU else "CPU")
    assert f"Training on the {tagger.summary['device']}" in caplog.text
