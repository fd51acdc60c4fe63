"""Marking the results that an exported graph computes with an operator of its own."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

import tensorflow as tf

# While an export traces: the other arguments of `fused`, by the name of each result.
MARKS: ContextVar[dict[str, tuple[str, list[tf.Tensor], dict[str, Any]]]] = ContextVar("marks")


def fused(result: tf.Tensor, kind: str, *inputs: Any, **options: Any) -> tf.Tensor:
    """`result`, untouched. An export makes it from `inputs`, and ignores how TensorFlow did.

    `kind` is a key of `ssd_tf.onnx.export.fused.FUSED`, whose function gets the other arguments.
    """
    if (marks := MARKS.get(None)) is not None:
        mark = kind, list(map(tf.convert_to_tensor, inputs)), options
        result = tf.identity(result)
        marks[result.name] = mark
    return result
