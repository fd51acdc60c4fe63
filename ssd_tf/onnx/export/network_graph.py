"""`ssd_tf.model.network.Network` as an ONNX graph, written from its stored weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from seqtag.tagging import decoding
from seqtag.tagging.tagger import SOURCE, TARGET
from ssd_tf.config.methods import PRIVATE, SHARED, Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.onnx.export.graph import Graph, Value, attention, steps, unpadded

Weights = Mapping[str, np.ndarray]


class Design(NamedTuple):
    """What a model's networks have in common. `fixed_widths` are those of their `Context`."""

    config: NeuralConfig
    method: Method
    tag_sets: Mapping[str, Sequence[str]]
    fixed_widths: Mapping[str, int]


def write(g: Graph, design: Design, members: Sequence[Weights], domain: str) -> bytes:
    """The graph of the members' mean emissions [B, T, K] and transitions [K, K] or [B, T, K, K]."""
    each = [_Member(g, design, weights, i).scores(domain) for i, weights in enumerate(members)]
    emissions, transitions = (
        g("Div", g("Sum", *parts), float(len(members))) for parts in zip(*each, strict=True)
    )
    return g.finish(emissions=emissions, transitions=transitions)


class _Member:
    """One network. Each method stands for the layer or the `Network` method of a like name."""

    def __init__(self, g: Graph, design: Design, weights: Weights, index: int) -> None:
        self.g, self.weights, self.index = g, weights, index
        self.config, self.method, self.tag_sets, self.fixed_widths = design
        self.lengths = g.input("lengths", np.int32, "sentences")
        self.has_encoder = "context/mean" in weights

    def scores(self, domain: str) -> tuple[Value, Value]:
        g, method = self.g, self.method
        own = features = self.encode(self.embed(domain), domain)
        frozen = self.has_encoder and not self.config.finetune_layers
        if domain == TARGET and method.few_labels and frozen:
            own = g("Concat", features, self.standardised(), axis=2)
        if self.config.crf == "pairwise":
            return self.pairwise_crf(own, domain)
        emissions, transitions = self.crf(own, domain)
        if domain == TARGET and method.shared_labels:
            mapping = self.weights[f"crf/{TARGET}/mapping"]
            shares = g("MatMul", g("Softmax", self.crf(features, SOURCE)[0]), mapping)
            origins = mapping / mapping.sum(axis=0)
            carried = origins.T @ (self.weights[f"crf/{SOURCE}/transitions"] @ origins)
            return g("Add", emissions, g("Log", shares)), g("Add", transitions, carried)
        return emissions, transitions

    def embed(self, domain: str) -> Value:
        g, weights = self.g, self.weights
        name = "source_words" if domain == SOURCE and self.method.hierarchical else "words"
        words, table = g.input("words", np.int32, "sentences", "tokens"), weights[f"{name}/trained"]
        if f"{name}/frozen" in weights:  # It stays a table of its own, which the members share.
            size = np.int32(len(table))
            trained = g("Gather", table, g("Min", words, size - np.int32(1)))
            later = g("Max", g("Sub", words, size), np.int32(0))
            is_trained = g("Unsqueeze", g("Less", words, size), [2])
            parts = [g("Where", is_trained, trained, g("Gather", weights[f"{name}/frozen"], later))]
        else:
            parts = [g("Gather", table, words)]
        spellings = g.input("spellings", np.int32, "sentences", "tokens")
        parts.append(g("Gather", self.characters(), spellings))
        for name, width in self.fixed_widths.items():
            parts.append(g.input(name, np.float32, "sentences", "tokens", width))
        if self.has_encoder:
            parts.append(self.dense("context/linear", self.standardised()))
        return g("Concat", *parts, axis=2)

    def characters(self) -> Value:
        """A vector for each spelling. `letters` are its windows' rows, padded with the last."""
        g, config, table = self.g, self.config, self.weights["characters/embedding"]
        windows = g.input("windows", np.int32, "all_windows", config.char_width)
        letters = g.input("letters", np.int32, "distinct", "longest")
        if self.method.hierarchical:
            middles = g("Gather", g("Gather", windows, config.char_width // 2, axis=1), letters)
            sizes = g.input("sizes", np.int32, "distinct")
            _, last = self.lstm("characters/bilstm", g("Gather", table, middles), sizes)
            both = g("Reshape", g("Transpose", last, perm=[1, 0, 2]), [0, -1])
            return g("Slice", both, [0], [config.char_filters], [1])
        found = self.dense("characters/convolution", g("Flatten", g("Gather", table, windows)))
        return g("Tanh", g("ReduceMax", g("Gather", found, letters), [1], keepdims=0))

    def standardised(self) -> Value:
        g, mean, scale = self.g, self.weights["context/mean"], self.weights["context/scale"]
        every = g.input("vectors", np.float32, "sentences", "tokens", "encoders", len(mean))
        own = g("Gather", every, self.index if self.config.finetune_layers else 0, axis=2)
        return g("Mul", g("Sub", own, mean), scale * np.float32(0.3))

    def encode(self, embedded: Value, domain: str) -> Value:
        g, roles = self.g, self.method.encoders
        if self.method.adapters:
            width = len(self.weights["adapter/before/forward/kernel"])
            adapted = g("Slice", self.bilstm("adapter/before", embedded), [0], [width], [2])
            return self.bilstm("adapter/after", self.encoder(SHARED, adapted))
        parts = [self.encoder(f"{r}_{domain}" if r == PRIVATE else r, embedded) for r in roles]
        return g("Sum", *parts) if PRIVATE in roles else g("Concat", *parts, axis=2)

    def encoder(self, role: str, inputs: Value) -> Value:
        g, config, name = self.g, self.config, f"encoder/{role}/attention"
        states = self.bilstm(f"encoder/{role}/bilstm", inputs)
        if not self.method.attention:
            return states
        kernel = self.weights[f"{name}/projection/kernel"].copy()
        kernel[:, : config.heads * config.head_size] *= config.head_size**-0.5
        projected, real = g("MatMul", states, kernel), unpadded(g, states, self.lengths)
        heads = attention(g, projected, real, config.heads, config.head_size)
        merged = self.dense(f"{name}/merge", heads)
        if not config.residual:
            return merged
        norm = (self.weights[f"{name}/norm/{part}"] for part in ("gamma", "beta"))
        return g("LayerNormalization", g("Add", states, merged), *norm, epsilon=1e-5)

    def bilstm(self, name: str, inputs: Value) -> Value:
        states, _ = self.lstm(name, inputs, self.lengths)
        return self.g("Reshape", self.g("Transpose", states, perm=[2, 0, 1, 3]), [0, 0, -1])

    def lstm(self, name: str, inputs: Value, lengths: Value) -> list[Value]:
        """Both directions' states [T, 2, B, units], and their last ones [2, B, units]."""

        def gates(part: str) -> np.ndarray:
            both = [self.weights[f"{name}/{way}/{part}"].T for way in ("forward", "backward")]
            i, f, c, o = np.split(np.stack(both), 4, axis=1)
            return np.concatenate([i, o, f, c], axis=1)  # From Keras's order to ONNX's.

        kernel, recurrent, bias = map(gates, ("kernel", "recurrent_kernel", "bias"))
        arguments = kernel, recurrent, np.hstack([bias, np.zeros_like(bias)]), lengths
        by_step = self.g("Transpose", inputs, perm=[1, 0, 2])
        options = {"direction": "bidirectional", "hidden_size": recurrent.shape[2]}
        return self.g.several(2, "LSTM", by_step, *arguments, **options)

    def crf(self, features: Value, domain: str) -> tuple[Value, Value]:
        g, (first, pairs) = self.g, self.penalties(domain)
        opening = g("Mul", self.is_first(features), first)
        emissions = g("Add", self.dense(f"crf/{domain}/projection", features), opening)
        return emissions, g("Add", self.weights[f"crf/{domain}/transitions"], pairs)

    def pairwise_crf(self, features: Value, domain: str) -> tuple[Value, Value]:
        g, (first, pairs) = self.g, self.penalties(domain)
        opening = g("Add", self.dense(f"crf/{domain}/opening", features), first)
        found = g("Reshape", self.dense(f"crf/{domain}/pairs", features), [0, 0, *pairs.shape])
        return g("Mul", self.is_first(features), opening), g("Add", found, pairs)

    def penalties(self, domain: str) -> list[np.ndarray]:
        return [each.astype(np.float32) for each in decoding.penalties(self.tag_sets[domain])]

    def is_first(self, features: Value) -> Value:
        """1 for the first token, and 0 for the others. [T, 1]"""
        g = self.g
        return g(
            "Cast", g("Unsqueeze", g("Equal", steps(g, features), 0), [1]), to=TensorProto.FLOAT
        )

    def dense(self, name: str, inputs: Value) -> Value:
        product = self.g("MatMul", inputs, self.weights[f"{name}/kernel"])
        return self.g("Add", product, self.weights[f"{name}/bias"])
