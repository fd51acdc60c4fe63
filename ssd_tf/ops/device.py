"""The device that TensorFlow runs on, and any GPU that it cannot use."""

from __future__ import annotations

import logging

import tensorflow as tf

from ssd_tf.ops import gpus

logger = logging.getLogger(__name__)


def name() -> str:
    """Either "CPU", or "GPU" and its model."""
    for gpu in tf.config.get_visible_devices("GPU"):
        model = tf.config.experimental.get_device_details(gpu).get("device_name", gpu.name)
        return f"GPU ({model})"
    return "CPU"


def warn_of_unusable_gpu() -> None:
    """Warns if the machine has a GPU that TensorFlow does not find, unless it is hidden."""
    if not tf.config.list_physical_devices("GPU") and (unused := gpus.visible()):
        logger.warning(
            "This machine has a GPU (%s) that TensorFlow cannot use. It needs a CUDA build of "
            "TensorFlow and its libraries, which on Linux the extra ssd-tf[gpu] installs.",
            unused[0],
        )
