"""TensorFlow's operations as ONNX's.

Each function takes the graph, the operation and its inputs, which are arrays if they are constant.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from onnx import helper

from ssd_tf.onnx.export.graph import Graph, Value


def cast(g: Graph, x: Value, dtype: tf.DType) -> Value:
    """`x` in that type, or in 64 bits if it is one of integers."""
    wanted = np.dtype(np.int64 if dtype.is_integer else dtype.as_numpy_dtype)
    return g("Cast", x, to=helper.np_dtype_to_tensor_dtype(wanted))


def _same(operator: str, **attributes: Any) -> Callable[..., Value]:
    return lambda g, op, *inputs: g(operator, *inputs, **attributes)


def _reduce(operator: str) -> Callable[..., Value]:
    return lambda g, op, x, axes: g(operator, x, axes.ravel(), keepdims=op.get_attr("keep_dims"))


def _product(*transposed: str) -> Callable[..., Value]:
    def product(g: Graph, op: tf.Operation, *factors: Value) -> Value:
        ready = []
        for x, tensor, attribute in zip(factors, op.inputs, transposed, strict=True):
            *others, rows, columns = range(tensor.shape.rank)
            swap = op.get_attr(attribute)
            ready.append(g("Transpose", x, perm=[*others, columns, rows]) if swap else x)
        return g("MatMul", *ready)

    return product


def _gather(g: Graph, op: tf.Operation, table: Value, ids: Value, axis: Any = 0) -> Value:
    if op.get_attr("batch_dims"):
        raise NotImplementedError(f"The gather {op.name} has batch_dims, which ONNX's lacks.")
    return g("Gather", table, ids, axis=int(axis))


def _stack(g: Graph, op: tf.Operation, *parts: Any) -> Value:
    axis = op.get_attr("axis")
    return g("Concat", *(g("Unsqueeze", part, [axis]) for part in parts), axis=axis)


def _unstack(g: Graph, op: tf.Operation, x: Value) -> list[Value]:
    return [g("Gather", x, i, axis=op.get_attr("axis")) for i in range(op.get_attr("num"))]


def _split(g: Graph, op: tf.Operation, x: Value, axis: Any) -> list[Value]:
    sizes = [part.shape[int(axis)] for part in op.outputs]
    return g.several(len(sizes), "Split", x, sizes, axis=int(axis))


def _cumsum(g: Graph, op: tf.Operation, x: Value, axis: Any) -> Value:
    return g("CumSum", x, axis, exclusive=op.get_attr("exclusive"), reverse=op.get_attr("reverse"))


def _index(g: Graph, op: tf.Operation, x: Value, begin: Any, end: Any, strides: Any) -> Value:
    """`x[...]`. Bit i of each mask says what stands at place i within the brackets."""

    def has(mask: str, i: int) -> bool:
        return bool(op.get_attr(f"{mask}_mask") >> i & 1)

    def pick(bounds: Any, i: Any) -> Any:
        return g("Gather", bounds, i) if isinstance(bounds, str) else bounds[i]

    axis, count = 0, len(strides)
    for i, stride in enumerate(strides.tolist()):
        if has("shrink_axis", i):
            x = g("Gather", x, pick(begin, i), axis=axis)
        elif has("ellipsis", i):
            named = sum(not has("new_axis", j) for j in range(count)) - 1
            axis += op.inputs[0].shape.rank - named
        else:
            if has("new_axis", i):
                x = g("Unsqueeze", x, [axis])
            elif not (has("begin", i) and has("end", i) and stride == 1):
                near, far = (0, 2**62) if stride > 0 else (-1, -(2**62))
                first = [near] if has("begin", i) else pick(begin, [i])
                last = [far] if has("end", i) else pick(end, [i])
                x = g("Slice", x, first, last, [axis], [stride])
            axis += 1
    return x


def _one_hot(g: Graph, op: tf.Operation, ids: Value, depth: Value, on: Any, off: Any) -> Value:
    axis = op.get_attr("axis")  # ONNX takes no scalar `ids`, so they get a first axis meanwhile.
    arguments = g("Unsqueeze", ids, [0]), depth, np.stack([off, on])
    return g("Squeeze", g("OneHot", *arguments, axis=axis + (axis >= 0)), [0])


OPERATORS: dict[str, Any] = {
    "AddN": _same("Sum"),
    "AddV2": _same("Add"),
    "BatchMatMulV2": _product("adj_x", "adj_y"),
    "BiasAdd": _same("Add"),
    "Cast": lambda g, op, x: cast(g, x, op.get_attr("DstT")),
    "ConcatV2": lambda g, op, *inputs: g("Concat", *inputs[:-1], axis=int(inputs[-1])),
    "Cumsum": _cumsum,
    "ExpandDims": lambda g, op, x, axis: g("Unsqueeze", x, axis.ravel()),
    "GatherV2": _gather,
    "Identity": lambda g, op, x: x,
    "MatMul": _product("transpose_a", "transpose_b"),
    "Maximum": _same("Max"),
    "Minimum": _same("Min"),
    "OneHot": _one_hot,
    "Pack": _stack,
    "ReadVariableOp": lambda g, op, x: x,
    "RealDiv": _same("Div"),
    "Reshape": _same("Reshape", allowzero=1),
    "ResourceGather": _gather,
    "SelectV2": _same("Where"),
    "Split": lambda g, op, axis, x: _split(g, op, x, axis),
    "SplitV": lambda g, op, x, sizes, axis: _split(g, op, x, axis),
    "StridedSlice": _index,
    "Transpose": lambda g, op, x, order: g("Transpose", x, perm=order.tolist()),
    "Unpack": _unstack,
}
_ALIKE = "Equal Exp Greater Less Log Mul Neg Range Relu Shape Sigmoid Softmax Sqrt Sub Tanh"
_ALIKE += " Softplus"
OPERATORS |= {name: _same(name) for name in _ALIKE.split()}
OPERATORS |= {name: _reduce(f"Reduce{name}") for name in ("Max", "Mean", "Min", "Prod", "Sum")}
