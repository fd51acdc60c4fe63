"""How many operations a step of `ssd` launches on a GPU, counted without one.

TensorFlow's profiler records each operation that the GPU's code path executes here, after the
graph optimiser, and once for each turn of a loop. docs/benchmarks.md gives the rules of the count.
"""

from __future__ import annotations

import contextlib
import dataclasses
import importlib.metadata
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import ssd_tf
from benchmarks.isolate import Figures, measure
from benchmarks.peers import Pairs
from benchmarks.rows import Row, pairs
from experiments.cli import console
from seqtag import Sentence
from seqtag.corpora.datasets import Dataset

_STEPS = 20  # Model steps that are counted. Their sentences' lengths decide the turns of a loop.
_UNCOUNTED = {"Const", "HostConst", "_Arg", "_Retval", "_DeviceArg", "_DeviceRetval"}
# These only pass a tensor on, or tell its shape.
_BOOKKEEPING = {
    *("Identity", "IdentityN", "StopGradient", "NoOp", "ReadVariableOp", "EnsureShape"),
    *("Reshape", "ExpandDims", "Squeeze", "Bitcast", "Shape", "ShapeN", "Size", "Rank"),
    *("BroadcastGradientArgs", "ConcatOffset", "VariableShape"),
    *("Enter", "Exit", "Merge", "Switch", "NextIteration", "LoopCond"),
}


class _CountedError(Exception):
    """Ends a run whose steps have been counted."""


def rows(data_dir: Path) -> Iterator[Row]:
    """The counts for ON→R1 at each preset."""
    if not importlib.metadata.version("tensorflow").startswith("2.15."):
        console.logger.warning(
            "This needs TensorFlow 2.15: a later profiler omits quick operations."
        )
        return
    source, target = Dataset("ON", data_dir).train()[::20], Dataset("R1", data_dir).train()
    for preset in ("paper", "cpu"):
        found = measure(
            "launches.step", 1, preset=preset, source=pairs(source), target=pairs(target)
        )
        for kind in ("all", "computing"):
            yield Row(f"ssd step on a GPU's path, {preset}: {kind} operations", None, found[kind])


def step(preset: str, source: Pairs, target: Pairs) -> Figures:
    """The mean operations in a step of a round, with its share of the critics' phase."""
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
    console.import_tensorflow()
    import tensorflow as tf

    from ssd_tf.training.loop import Loop

    tf.config.optimizer.set_experimental_options({"remapping": False})  # It fuses for the CPU.
    figures: Figures = {}

    def run(loop: Loop, *_: object) -> None:
        figures.update(zip(("all", "computing"), _mean_step(loop).tolist(), strict=True))
        raise _CountedError

    theirs, ours = ([Sentence(*pair) for pair in corpus] for corpus in (source, target))
    with as_on_a_gpu(), mock.patch.object(Loop, "run", run), contextlib.suppress(_CountedError):
        ssd_tf.train(source=theirs, target=ours, dev=ours[:50], method="ssd", preset=preset)
    return figures


def _mean_step(loop: Any) -> np.ndarray:
    config = loop._config

    def critics(batches: int, steps: int) -> np.ndarray:
        loop._steps._config = dataclasses.replace(config, critic_steps=steps)
        pools = {name: [each[n] for n in range(batches)] for name, each in loop._batches.items()}
        return _count(lambda: loop._steps.critics(pools, np.array([0, 0])))

    first = config.pretrain_steps + 1  # Within a round, so that no critics' phase is among them.
    loop._step(first), critics(2, 1)  # These trace.
    model = sum(_count(lambda n=n: loop._step(first + n)) for n in range(_STEPS)) / _STEPS  # type: ignore[misc]
    # The critics' phase has no loop of its own, so each further batch or step adds the same.
    phase = least = critics(2, 1)
    phase = phase + (config.critic_batches - 2) * (critics(3, 1) - least)
    phase = phase + (config.critic_steps - 1) * (critics(2, 2) - least)
    return model + phase / config.model_steps


def _count(work: Callable[[], object]) -> np.ndarray:
    """All the operations that `work` executes, and those that compute."""
    kinds = [kind for _, kind in executed(work)]
    if any("Xla" in kind or "PartitionedCall" in kind for kind in kinds):
        raise RuntimeError("A compiled or nested function would count as one operation.")
    return np.array([len(kinds), sum(kind not in _BOOKKEEPING for kind in kinds)])


def executed(work: Callable[[], object]) -> list[tuple[str, str]]:
    """The name and the type of each operation that `work` executes."""
    import tensorflow as tf
    from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace

    options = tf.profiler.experimental.ProfilerOptions(host_tracer_level=3)
    with tempfile.TemporaryDirectory() as folder:
        with tf.profiler.experimental.Profile(folder, options):
            work()
        space = XSpace.FromString(next(Path(folder).rglob("*.xplane.pb")).read_bytes())
    events = (
        re.fullmatch(r"([^\s:]+):(\w+)", plane.event_metadata[event.metadata_id].name)
        for plane in space.planes
        for line in plane.lines
        for event in line.events
    )
    return [(event[1], event[2]) for event in events if event and event[2] not in _UNCOUNTED]


def _cudnn(*, input: Any, input_h: Any, input_c: Any, params: Any, **options: Any) -> list[Any]:
    """One operation in the place of cuDNN's, and one for its gradient. The states are zeros."""
    import tensorflow as tf

    units = input_h.shape[-1]

    def stand_in(function: Callable, given: list[tf.Tensor], shapes: list[Any]) -> list[tf.Tensor]:
        found = tf.numpy_function(function, given, [tf.float32] * len(shapes))
        for tensor, shape in zip(found, shapes, strict=True):
            tensor.set_shape(shape)
        return found

    def forward(x: np.ndarray, h: np.ndarray, *_: np.ndarray) -> list[np.ndarray]:
        return [np.zeros((*x.shape[:2], units), np.float32), h, h]

    @tf.custom_gradient
    def operation(*given: tf.Tensor) -> tuple[list[tf.Tensor], Callable]:
        def gradient(*upstream: tf.Tensor) -> list[tf.Tensor]:
            return stand_in(lambda *x: x[:4], [*given, *upstream], [x.shape for x in given])

        shapes = [[None, None, units], input_h.shape, input_h.shape]
        return stand_in(forward, list(given), shapes), gradient

    reserved = [None] * (2 if "sequence_lengths" in options else 1)
    return [*operation(input, input_h, input_c, params), *reserved]


@contextlib.contextmanager
def as_on_a_gpu(cudnn: Callable[..., Any] = _cudnn) -> Iterator[None]:
    """Our code and Keras's take the branches that they would on a GPU, and call this `cudnn`."""
    import tensorflow as tf

    from ssd_tf.ops import stack

    keras = sys.modules[stack.keras.layers.LSTM.__module__]
    with contextlib.ExitStack() as patches:

        def patch(owner: object, name: str, value: object) -> None:
            patches.enter_context(mock.patch.object(owner, name, value))

        def on_gpu(*, zero_output_for_mask: bool, **given: Any) -> Any:
            return keras.gpu_lstm(**given)

        patch(stack, "HAS_GPU", True)
        patch(tf.test, "is_built_with_cuda", lambda: True)
        for module in {tf, getattr(keras, "tf", tf)}:
            patch(module.config, "list_logical_devices", lambda _: ["GPU"])
            patch(module.raw_ops, "CudnnRNN", cudnn)
            patch(module.raw_ops, "CudnnRNNV3", cudnn)
        if not stack.KERAS_3:  # It leaves the choice to the graph optimiser.
            patch(keras, "lstm_with_backend_selection", on_gpu)
        yield
