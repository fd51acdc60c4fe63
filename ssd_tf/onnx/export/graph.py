"""Writing ONNX graphs, one operator at a time."""

from __future__ import annotations

import hashlib
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

Value = str  # The name of a tensor in a graph.
CONTRIB = "com.microsoft"  # The domain of ONNX Runtime's own operators.

_OPSETS, _IR_VERSION = {"": 20, CONTRIB: 1}, 9
_INLINE_BYTES = 256  # Shapes and axes must be in the graph itself.


class Graph:
    """A graph that holds each constant and each computation once, however often it is asked for.

    So the members of an ensemble share whatever training left alike in them.

    Args:
        tensors: Gets the large constants, which the graph only names. So a model's graphs share
            them, and may exceed the 2 GB that an ONNX file can hold.
    """

    def __init__(self, tensors: dict[str, np.ndarray]) -> None:
        self._tensors = tensors
        self._inputs: dict[Value, Any] = {}
        self._constants: dict[Value, TensorProto] = {}
        self._nodes: dict[str, Any] = {}

    def input(self, name: str, dtype: type, *shape: int | None) -> Value:
        """Declares an input. A size that is None varies."""
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs[name] = helper.make_tensor_value_info(name, kind, shape)
        return name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        """The result of an operator. An input is a `Value`, an array, a float, or integers."""
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, count: int, operator: str, *inputs: Any, **attributes: Any) -> list[Value]:
        """The first `count` results of an operator."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        key = repr((count, operator, names, attributes))
        if key not in self._nodes:
            outputs = [f"{operator}_{len(self._nodes)}_{i}" for i in range(count)]
            self._nodes[key] = helper.make_node(operator, names, outputs, **attributes)
        return list(self._nodes[key].output)

    def _constant(self, value: Any) -> Value:
        if not isinstance(value, np.ndarray | np.generic):
            value = np.array(value, np.float32 if isinstance(value, float) else np.int64)
        array = np.asarray(value, order="C")
        digest = hashlib.sha256(f"{array.dtype}{array.shape}".encode())
        digest.update(array.data)
        name = digest.hexdigest()[:20]
        if array.nbytes <= _INLINE_BYTES:
            self._constants[name] = numpy_helper.from_array(array, name)
        else:
            self._tensors[name], kind = array, helper.np_dtype_to_tensor_dtype(array.dtype)
            self._constants[name] = TensorProto(
                name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL
            )
        return name

    def finish(self, **outputs: Value) -> bytes:
        """The ONNX file that gives these float32 `outputs`."""
        named = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        graph = helper.make_graph(
            [*self._nodes.values(), *named],
            "ssd-tf",
            list(self._inputs.values()),
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            list(self._constants.values()),
        )
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return model.SerializeToString()
