"""The device that TensorFlow runs on, and any GPU that it cannot use."""

from __future__ import annotations

import logging
import os
import subprocess

import tensorflow as tf

logger = logging.getLogger(__name__)


def name() -> str:
    """Either "CPU", or "GPU" and its model."""
    for gpu in tf.config.get_visible_devices("GPU"):
        model = tf.config.experimental.get_device_details(gpu).get("device_name", gpu.name)
        return f"GPU ({model})"
    return "CPU"


def warn_of_unusable_gpu() -> None:
    """Warns if the machine has a GPU that TensorFlow does not find, unless it is hidden."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if not hidden and not tf.config.list_physical_devices("GPU") and (gpus := _nvidia_gpus()):
        logger.warning(
            "This machine has a GPU (%s) that TensorFlow cannot use. It needs a CUDA build of "
            "TensorFlow and its libraries, which on Linux the extra ssd-tf[gpu] installs.",
            gpus[0],
        )


def _nvidia_gpus() -> list[str]:
    """The GPUs that NVIDIA's driver knows of."""
    command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):  # There is no driver, or it has no GPU.
        return []
    return listed.stdout.splitlines()
