"""Whether there is a GPU to use, told without starting TensorFlow where there plainly is none."""

from __future__ import annotations

import functools
import importlib.util
import os
import subprocess
import sys


def can_be_used() -> bool:
    """Whether TensorFlow has one."""
    if "tensorflow" not in sys.modules and not may_be_usable():
        return False
    from ssd_tf.ops import stack

    return stack.HAS_GPU


def may_be_usable() -> bool:
    """Whether the machine has one, and NVIDIA's libraries that the `gpu` extra installs."""
    return sys.platform == "linux" and bool(importlib.util.find_spec("nvidia") and visible())


def visible() -> list[str]:
    """The GPUs that NVIDIA's driver knows of, unless the user has hidden them."""
    return [] if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") else _listed()


@functools.cache
def _listed() -> list[str]:
    command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):  # There is no driver, or it has no GPU.
        return []
    return listed.stdout.splitlines()
