"""TensorFlow, and all that differs between the two stacks that it comes in.

The paper stack is TensorFlow 2.15 with Keras 2 and tensorflow-addons. The current stack is
TensorFlow with Keras 3, which addons does not run on.
"""

from __future__ import annotations

import contextlib
import os
import random
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.eager import context as eager

_THREADS = "TF_NUM_INTRAOP_THREADS"
_PYTHONS_GENERATOR = threading.Lock()

keras = tf.keras
KERAS_3 = hasattr(keras, "ops")


def _import_addons() -> Any:
    if KERAS_3:
        return None
    with warnings.catch_warnings(), contextlib.suppress(ImportError):
        warnings.simplefilter("ignore")  # It announces the end of its life on every import.
        from tensorflow_addons import text

        return text
    return None


addons_text = _import_addons()

HAS_GPU = bool(tf.config.get_visible_devices("GPU"))


def configure_process(*, large_operations: bool = False) -> None:
    """Sets TensorFlow up for a process that is ours alone. The commands call it; libraries do not.

    It must come before TensorFlow's first operation, and gives way to what the caller has set.
    Work that is a chain of `large_operations` has each one split over the cores.
    """
    # Most steps are many small operations on independent branches. Running those side by side is
    # faster than splitting each over the cores, and gives the same sums on any number of cores.
    chosen = tf.config.threading.get_intra_op_parallelism_threads() or os.getenv(_THREADS)
    if not (chosen or large_operations):
        with contextlib.suppress(RuntimeError):  # TensorFlow has already started.
            tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.optimizer.set_experimental_options({"arithmetic_optimization": False})
    for gpu in tf.config.list_physical_devices("GPU"):
        with contextlib.suppress(RuntimeError):  # The device is already set up.
            tf.config.experimental.set_memory_growth(gpu, True)
    if HAS_GPU:
        tf.config.experimental.enable_op_determinism()
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # For cuDNN's LSTM to repeat.
        # Newer cards would round products to ten bits, and so tag otherwise than a CPU does.
        tf.config.experimental.enable_tensor_float_32_execution(False)


class Function:
    """A `tf.function` whose results repeat bit for bit, however the process is configured.

    The graph optimiser's arithmetic pass merges sums and orders them differently each time. So it
    is off for these calls, through options that belong to the calling thread alone.
    """

    def __init__(self, function: Callable[..., Any], signature: Sequence[Any] | None = None):
        self._function = tf.function(function, input_signature=signature, autograph=False)
        self.get_concrete_function = self._function.get_concrete_function

    def __call__(self, *arguments: Any) -> Any:
        context = eager.context()
        callers = context.function_call_options
        config = tf.compat.v1.ConfigProto.FromString(callers.config_proto_serialized)
        rewrites = config.graph_options.rewrite_options
        rewrites.arithmetic_optimization = rewrites.OFF
        context.function_call_options = eager.FunctionCallOptions(callers.executor_type, config)
        try:
            return self._function(*arguments)
        finally:
            context.function_call_options = callers


@contextlib.contextmanager
def initialising_from(generator: random.Random) -> Iterator[None]:
    """Layers built within this take their seeds from `generator`, and draw nothing of the caller's.

    Keras has no argument for that. Version 2 reads a generator of its own, and 3 reads Python's.
    """
    if not KERAS_3:
        seeds = sys.modules[keras.backend.set_value.__module__]._SEED_GENERATOR
        callers, seeds.generator = getattr(seeds, "generator", None), generator
        try:
            yield
        finally:
            seeds.generator = callers
        return
    with _PYTHONS_GENERATOR:
        state = random.getstate()
        random.setstate(generator.getstate())
        try:
            yield
        finally:
            generator.setstate(random.getstate())
            random.setstate(state)


def variable(weight: Any) -> tf.Variable:
    """The TensorFlow variable of a Keras weight. Keras 3 wraps it."""
    return weight.value if KERAS_3 else weight


def short_name(weight: Any) -> str:
    """A weight's name within its layer. Keras 2 adds its scope and an output index."""
    return str(weight.name).rpartition("/")[2].removesuffix(":0")
