"""The ONNX form of each kind of result that `ssd_tf.ops.fusing.fused` marks."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from onnx import TensorProto

from ssd_tf.onnx import layout
from ssd_tf.onnx.export.graph import Graph, Value


def _lstm(g: Graph, inputs: Value, lengths: Value, *weights: np.ndarray) -> list[Value]:
    """Both directions' states [T, 2, B, units], and their last ones [2, B, units]."""

    def gates(forward: np.ndarray, backward: np.ndarray) -> np.ndarray:
        i, f, c, o = np.split(np.stack([forward.T, backward.T]), 4, axis=1)
        return np.concatenate([i, o, f, c], axis=1)  # From Keras's order to ONNX's.

    kernel, recurrent, bias = map(gates, weights[:3], weights[3:])
    arguments = kernel, recurrent, np.hstack([bias, np.zeros_like(bias)]), lengths
    options = {"direction": "bidirectional", "hidden_size": recurrent.shape[2]}
    return g.several(2, "LSTM", g("Transpose", inputs, perm=[1, 0, 2]), *arguments, **options)


def _bilstm(g: Graph, inputs: Value, lengths: Value, *weights: np.ndarray) -> Value:
    states, _ = _lstm(g, inputs, g("Cast", lengths, to=TensorProto.INT32), *weights)
    return g("Reshape", g("Transpose", states, perm=[2, 0, 1, 3]), [0, 0, -1])


def _by_spelling(g: Graph, rows: Value) -> Value:
    """A row for each window of characters [N, features] to [spellings, longest, features]."""
    return g("Gather", rows, g.input(layout.LETTERS, np.int32, None, None))


def _bilstm_by_spelling(g: Graph, rows: Value, *weights: np.ndarray) -> Value:
    _, last = _lstm(g, _by_spelling(g, rows), g.input(layout.SIZES, np.int32, None), *weights)
    return g("Reshape", g("Transpose", last, perm=[1, 0, 2]), [0, -1])


def _pack(g: Graph, padded: Value, real: Value) -> Value:
    """[W, L, features] to a row for each place that is `real`."""
    return g("GatherND", padded, g("Transpose", g("NonZero", real)))


def _pad(g: Graph, rows: Value, real: Value) -> Value:
    """The reverse of `_pack`. Padding repeats the row before it."""
    counts = g("CumSum", g("Reshape", g("Cast", real, to=TensorProto.INT64), [-1]), 0)
    return g("Gather", rows, g("Reshape", g("Sub", counts, 1), g("Shape", real)))


FUSED: dict[str, Callable[..., Value]] = {
    "bilstm": _bilstm,
    "bilstm_by_spelling": _bilstm_by_spelling,
    "max_by_spelling": lambda g, rows: g("ReduceMax", _by_spelling(g, rows), [1], keepdims=0),
    "layer_norm": lambda g, *xs, epsilon: g("LayerNormalization", *xs, epsilon=float(epsilon)),
    "gelu": lambda g, x: g("Gelu", x),
    "pack": _pack,
    "pad": _pad,
    # `ssd_tf.onnx.export.int8` has other forms of these two.
    "lookup": lambda g, table, ids: g("Gather", table, ids),
    "dense": lambda g, rows, kernel, bias, name: g("Add", g("MatMul", rows, kernel), bias),
}
