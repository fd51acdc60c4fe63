"""The device that TensorFlow runs on, its memory, and any GPU that it cannot use."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

import tensorflow as tf

from seqtag.system.errors import UserError
from ssd_tf.ops import gpus, stack

logger = logging.getLogger(__name__)

_FEATURES = Path("/proc/cpuinfo")


def name() -> str:
    """Either "CPU", or "GPU" and its model."""
    for gpu in tf.config.get_visible_devices("GPU"):
        model = tf.config.experimental.get_device_details(gpu).get("device_name", gpu.name)
        return f"GPU ({model})"
    return "CPU"


def fastest_type() -> tf.DType:
    """bfloat16 on a processor that multiplies it, at twice the rate. Elsewhere it is slower."""
    native = not stack.HAS_GPU and _FEATURES.exists() and "avx512_bf16" in _FEATURES.read_text()
    return tf.bfloat16 if native else tf.float32


@contextlib.contextmanager
def memory_set_by(settings: Mapping[str, int]) -> Iterator[None]:
    """If TensorFlow runs out of memory within this, the error says to lower these `settings`."""
    try:
        yield
    except tf.errors.ResourceExhaustedError as error:
        advice = [f"Lower `{setting}` (now {value})." for setting, value in settings.items()]
        if stack.HAS_GPU:
            advice.append("To train on the CPU instead, set CUDA_VISIBLE_DEVICES=-1.")
        whose = "The GPU" if stack.HAS_GPU else "This machine"
        raise UserError(" ".join([f"{whose} ran out of memory in training.", *advice])) from error


def warn_of_unusable_gpu() -> None:
    """Warns if the machine has a GPU that TensorFlow does not find, unless it is hidden."""
    if not tf.config.list_physical_devices("GPU") and (unused := gpus.visible()):
        logger.warning(
            "This machine has a GPU (%s) that TensorFlow cannot use. It needs a CUDA build of "
            "TensorFlow and its libraries, which on Linux the extra ssd-tf[gpu] installs.",
            unused[0],
        )
