"""A TensorFlow function as ONNX operators, so that no model is written a second time."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from ssd_tf.onnx.export.fused import FUSED
from ssd_tf.onnx.export.graph import Graph, Value
from ssd_tf.onnx.export.operators import OPERATORS, cast
from ssd_tf.ops import fusing


class Traced:
    """The graph of a `function` from tensors to tensors, all by name, for these `inputs`.

    Only what leads to the results is kept, and nothing that `fusing.fused` stands for. Variables
    become constants, but those that are `varying` are inputs too. Integers are widened to 64 bits,
    in which ONNX takes its shapes.
    """

    def __init__(
        self,
        function: Callable[..., Mapping[str, tf.Tensor]],
        inputs: Mapping[str, tf.TensorSpec],
        varying: Mapping[str, tf.Variable] | None = None,
    ) -> None:
        self._function = tf.function(lambda given: function(**given), autograph=False)
        self._marks: dict[str, Any] = {}
        own = contextvars.copy_context()
        own.run(fusing.MARKS.set, self._marks)
        self._graph = own.run(self._function.get_concrete_function, dict(inputs)).graph
        placeholders = zip(sorted(inputs), self._graph.inputs, strict=False)  # Captures follow.
        self._inputs = {tensor.name: (name, tensor) for name, tensor in placeholders}
        handles = {id(each.handle): (name, each) for name, each in (varying or {}).items()}
        for outer, inner in self._graph.captures:
            if id(outer) in handles:
                self._inputs[inner.name] = handles[id(outer)]
        self._constants: dict[str, np.ndarray] = {}
        self._steps = self._needed()

    def write(
        self, g: Graph, instead: Mapping[str, Callable[..., Value]] | None = None
    ) -> dict[str, Value]:
        """Adds it to `g`, and returns its results. `instead` replaces entries of `FUSED`."""
        values: dict[str, Any] = dict(self._constants)
        forms = {**FUSED, **(instead or {})}
        for op in self._steps:
            first = op.outputs[0]
            if first.name in self._marks:
                kind, inputs, options = self._marks[first.name]
                found: Any = forms[kind](g, *(values[each.name] for each in inputs), **options)
            elif first.name in self._inputs:
                name, like = self._inputs[first.name]
                found = g.input(name, like.dtype.as_numpy_dtype, *like.shape)
                found = cast(g, found, like.dtype) if like.dtype.is_integer else found
            else:
                found = OPERATORS[op.type](g, op, *(values[each.name] for each in op.inputs))
            results = found if isinstance(found, list) else [found]
            values |= zip((each.name for each in op.outputs), results, strict=True)
        outputs = self._graph.structured_outputs
        return {name: g("Identity", values[tensor.name]) for name, tensor in outputs.items()}

    def _needed(self) -> list[tf.Operation]:
        """Walks back from the results. Returns what must run, in order, and notes the constants."""
        variables = {id(variable.handle): variable.value() for variable in self._graph.variables}
        captured = {
            inner.name: variables.get(id(outer), outer)
            for outer, inner in self._graph.captures
            if inner.name not in self._inputs
        }
        waiting, needed = list(self._graph.structured_outputs.values()), set()
        while waiting:
            tensor = waiting.pop()
            name, op = tensor.name, tensor.op
            if op in needed or name in self._constants:
                continue
            if name in self._marks:
                waiting += self._marks[name][1]
            elif (value := captured.get(name, tf.get_static_value(tensor))) is not None:
                array = np.asarray(memoryview(value) if tf.is_tensor(value) else value)  # No copy.
                self._constants[name] = array.astype(np.int64) if array.dtype == np.int32 else array
                continue
            elif op.type in OPERATORS or name in self._inputs:
                waiting += op.inputs
            else:
                raise NotImplementedError(
                    f"TensorFlow's {op.type}, at {op.name}, has no ONNX form. Add it to "
                    "ssd_tf.onnx.export.operators, or mark its result with ssd_tf.ops.fusing.fused."
                )
            needed.add(op)
        return [op for op in self._graph.get_operations() if op in needed]
