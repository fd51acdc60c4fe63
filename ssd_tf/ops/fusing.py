"""Marking the results that an exported graph computes with an operator of its own."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple

import tensorflow as tf


class Mark(NamedTuple):
    """The arguments of `fused`."""

    kind: str
    inputs: list[tf.Tensor]
    options: dict[str, Any]


_marks: ContextVar[dict[str, Mark] | None] = ContextVar("marks", default=None)


def fused(result: tf.Tensor, kind: str, *inputs: Any, **options: Any) -> tf.Tensor:
    """`result`, untouched. An export makes it from `inputs`, and ignores how TensorFlow did.

    `kind` is a key of `ssd_tf.onnx.export.fused.FUSED`, whose function gets the other arguments.
    """
    if (marks := _marks.get()) is not None:
        mark = Mark(kind, list(map(tf.convert_to_tensor, inputs)), options)
        result = tf.identity(result)
        marks[result.name] = mark
    return result


@contextlib.contextmanager
def marking() -> Iterator[dict[str, Mark]]:
    """Gathers the marks of a graph that this thread traces, by the names of their results."""
    marks: dict[str, Mark] = {}
    token = _marks.set(marks)
    try:
        yield marks
    finally:
        _marks.reset(token)
