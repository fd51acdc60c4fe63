"""`ssd_tf.encoders.transformer` as an ONNX graph, written from an encoder's weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from onnx import TensorProto

from ssd_tf.encoders.encoder_files import Sizes
from ssd_tf.onnx.export.graph import Graph, Value, attention, unpadded


class Float32:
    """How a graph holds the encoder's large matrices: as they are."""

    def lookup(self, g: Graph, table: np.ndarray, ids: Value) -> Value:
        """The rows of `table`."""
        return g("Gather", table, ids)

    def dense(self, g: Graph, name: str, x: Value, kernel: np.ndarray, bias: np.ndarray) -> Value:
        """The dense layer `name`, applied to the rows `x`."""
        return g("Add", g("MatMul", x, kernel), bias)


def piece_vectors(
    g: Graph,
    members: Sequence[Mapping[str, np.ndarray]],
    sizes: Sizes,
    depth: int,
    matrices: Float32,
) -> Value:
    """Each member's mean of the top three fifths of `depth` blocks. [W, L, members, width]"""
    ids = g.input("ids", np.int32, "windows", "pieces")
    packing = _Packing(g, unpadded(g, ids, g.input("lengths", np.int32, "windows")))
    means = []
    for weights in members:
        states = _hidden_states(g, weights, sizes, depth, matrices, ids, packing)
        top = states[2 * depth // 5 + 1 :]
        means.append(g("Unsqueeze", g("Div", g("Sum", *top), float(len(top))), [1]))
    return packing.pad(g("Concat", *means, axis=1))


class _Packing:
    """Only attention needs windows [W, L]. The dense layers get their N `real` pieces alone."""

    def __init__(self, g: Graph, real: Value) -> None:
        self._g, self.real = g, real
        self._places = g("Transpose", g("NonZero", real))
        counts = g("CumSum", g("Reshape", g("Cast", real, to=TensorProto.INT64), [-1]), 0)
        self._rows = g("Reshape", g("Sub", counts, 1), g("Shape", real))
        self.positions = g("Gather", self._places, 1, axis=1)

    def pack(self, padded: Value) -> Value:
        return self._g("GatherND", padded, self._places)

    def pad(self, packed: Value) -> Value:
        return self._g("Gather", packed, self._rows)


def _hidden_states(
    g: Graph,
    weights: Mapping[str, np.ndarray],
    sizes: Sizes,
    depth: int,
    matrices: Float32,
    ids: Value,
    packing: _Packing,
) -> list[Value]:
    """The embeddings, then each block's output. Each is [N, width]."""
    head_size = sizes.width // sizes.heads

    def dense(name: str, x: Value) -> Value:
        return matrices.dense(g, name, x, weights[f"{name}/kernel"], weights[f"{name}/bias"])

    def norm(name: str, first: Value, second: Value) -> Value:
        own = weights[f"{name}/kernel"], weights[f"{name}/bias"]
        return g("LayerNormalization", g("Add", first, second), *own, epsilon=float(sizes.epsilon))

    def joined(block: int, part: str) -> np.ndarray:
        query, key, value = (weights[f"{block}/{n}/{part}"] for n in ("query", "key", "value"))
        return np.hstack([query * np.float32(head_size**-0.5), key, value])

    pieces = matrices.lookup(g, weights["pieces"], packing.pack(ids))
    states = [norm("norm", pieces, g("Gather", weights["positions"], packing.positions))]
    for i in range(depth):
        all_three = joined(i, "kernel"), joined(i, "bias")
        projected = matrices.dense(g, f"{i}/projection", states[-1], *all_three)
        heads = attention(g, packing.pad(projected), packing.real, sizes.heads, head_size)
        attended = norm(f"{i}/attention_norm", states[-1], dense(f"{i}/merge", packing.pack(heads)))
        changed = dense(f"{i}/contract", g("Gelu", dense(f"{i}/expand", attended)))
        states.append(norm(f"{i}/output_norm", attended, changed))
    return states
