"""TensorFlow, and all that differs between the two stacks that it comes in.

The paper stack is TensorFlow 2.15 with Keras 2 and tensorflow-addons. The current stack is
TensorFlow with Keras 3, which addons does not run on.
"""

from __future__ import annotations

import contextlib
import os
import warnings
from typing import Any

import tensorflow as tf

_THREADS = "TF_NUM_INTRAOP_THREADS"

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

# A step is many small operations on independent branches. Running those side by side is faster
# than splitting each over the cores, and gives the same sums on any number of cores.
if not (tf.config.threading.get_intra_op_parallelism_threads() or os.getenv(_THREADS)):
    with contextlib.suppress(RuntimeError):  # The caller has already started TensorFlow.
        tf.config.threading.set_intra_op_parallelism_threads(1)

# This graph rewrite merges sums and orders them differently each time, so no seed would repeat.
tf.config.optimizer.set_experimental_options({"arithmetic_optimization": False})

HAS_GPU = bool(tf.config.list_physical_devices("GPU"))
for _gpu in tf.config.list_physical_devices("GPU"):
    with contextlib.suppress(RuntimeError):  # The caller has already set the device up.
        tf.config.experimental.set_memory_growth(_gpu, True)


def variable(weight: Any) -> tf.Variable:
    """The TensorFlow variable of a Keras weight. Keras 3 wraps it."""
    return weight.value if KERAS_3 else weight


def short_name(weight: Any) -> str:
    """A weight's name within its layer. Keras 2 adds its scope and an output index."""
    return str(weight.name).rpartition("/")[2].removesuffix(":0")
