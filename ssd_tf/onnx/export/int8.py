"""An encoder's matrices as 8-bit integers, with activations scaled for each token.

One scale for a whole batch would make a sentence's tags depend on its neighbours.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from onnx import TensorProto

from ssd_tf.encoders.word_pieces import Pieces
from ssd_tf.onnx.export.fused import FUSED
from ssd_tf.onnx.export.graph import CONTRIB, Graph, Value
from ssd_tf.onnx.export.tracing import Traced
from ssd_tf.onnx.layout import ENCODER
from ssd_tf.onnx.runtime.session import Session

_TINY = 1e-12
_ZERO, _GELU_ZERO = 128, 16  # The level that stands for 0. A GELU is never far below it.


class Int8:
    """The fused operators "lookup" and "dense", with their matrices as integers.

    A few of an encoder's units dwarf the rest, and would leave those only a few levels. So each
    input is first centred, and a wide unit is narrowed while its weights grow to match.

    Args:
        inputs: For each dense layer, a sample of the rows that it reads.
    """

    def __init__(self, inputs: Mapping[str, np.ndarray]) -> None:
        self._inputs = inputs

    def lookup(self, g: Graph, table: np.ndarray, ids: Value) -> Value:
        scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), _TINY) / 127
        rows = g("Gather", np.rint(table / scales).astype(np.int8), ids)
        return g("Mul", g("Cast", rows, to=TensorProto.FLOAT), g("Gather", scales, ids))

    def dense(self, g: Graph, x: Value, kernel: np.ndarray, bias: np.ndarray, name: str) -> Value:
        if name.endswith("contract"):  # It reads a GELU, which is mostly 0 and best left so.
            return g("Add", product(g, x, kernel, _GELU_ZERO), bias)
        mean = self._inputs[name].mean(axis=0)
        reach = np.abs(self._inputs[name] - mean).max(axis=0)
        factor = np.sqrt(np.maximum(reach, np.median(reach) + _TINY), dtype=np.float32)
        smoothed = g("Mul", g("Sub", x, mean), 1 / factor)
        return g("Add", product(g, smoothed, kernel * factor[:, None]), bias + mean @ kernel)


def product(g: Graph, rows: Value, kernel: np.ndarray, zero: int = _ZERO) -> Value:
    """`rows @ kernel` in integers, each row having the levels 0 to 255 to itself."""
    highest = g("Mul", g("ReduceMax", rows, [1], keepdims=0), 1 / (255 - zero))
    lowest = g("Mul", g("ReduceMin", rows, [1], keepdims=0), -1 / zero)
    scales, level = g("Max", highest, lowest, _TINY), np.uint8(zero)
    levels = g("QuantizeLinear", rows, scales, g("Expand", level, g("Shape", scales)), axis=0)
    # x86 without VNNI adds neighbouring products in 16 bits, so two weights may sum to 128 at most.
    pairs = np.add.reduceat(kernel, np.arange(0, len(kernel), 2))
    units = np.maximum(np.abs(np.vstack([kernel, pairs])).max(axis=0), _TINY) / 127
    integers = np.rint(kernel / units).astype(np.int8)
    found = g("MatMulIntegerToFloat", levels, integers, 1.0, units, level, domain=CONTRIB)
    return g("Mul", found, g("Unsqueeze", scales, [1]))


def calibrated(encoder: Traced, sample: Pieces) -> Int8:
    """The `Int8` that suits an encoder, from one run of it in float32 on `sample`."""
    tensors: dict[str, np.ndarray] = {}
    g, read = Graph(tensors), dict[str, Value]()

    def watched(g: Graph, rows: Value, *weights: np.ndarray, name: str) -> Value:
        read.setdefault(name, rows)  # An ensemble's first member stands for all.
        return FUSED["dense"](g, rows, *weights, name=name)

    encoder.write(g, {"dense": watched})
    found = Session(ENCODER, g.finish(**read), tensors)(sample._asdict())
    # The markers at a window's ends are left out, since they are unlike the pieces of words.
    ends = np.cumsum(sample.lengths)
    markers = np.concatenate([ends - sample.lengths, ends - 1])
    return Int8({n: np.delete(x, markers, 0) for n, x in zip(read, found, strict=True)})
