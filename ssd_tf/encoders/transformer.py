"""The encoder of BERT (Devlin et al., 2019), which RoBERTa, XLM-R, DistilBERT and MiniLM share.

keras-hub needs Keras 3, and transformers no longer has TensorFlow models, so neither serves both
stacks. The tests hold this one to the outputs of transformers.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import tensorflow as tf

from ssd_tf.encoders.encoder_files import Sizes

Weights = Mapping[str, Any]


def hidden_states(
    weights: Weights, sizes: Sizes, depth: int, pieces: tf.Tensor, lengths: tf.Tensor
) -> list[tf.Tensor]:
    """The embeddings, then each block's output, for ids [W, L]. Each is [W * L, width]."""
    count, steps, head_size = tf.shape(pieces)[0], tf.shape(pieces)[1], sizes.width // sizes.heads
    padding = tf.where(tf.sequence_mask(lengths, steps), 0.0, -1e9)[:, None, None, :]

    def dense(name: str, rows: tf.Tensor) -> tf.Tensor:
        return tf.nn.bias_add(tf.matmul(rows, weights[f"{name}/kernel"]), weights[f"{name}/bias"])

    def norm(name: str, rows: tf.Tensor) -> tf.Tensor:
        centred = rows - tf.reduce_mean(rows, axis=1, keepdims=True)
        scale = tf.math.rsqrt(tf.reduce_mean(tf.square(centred), 1, keepdims=True) + sizes.epsilon)
        return centred * scale * weights[f"{name}/kernel"] + weights[f"{name}/bias"]

    def by_head(rows: tf.Tensor) -> tf.Tensor:
        return tf.transpose(tf.reshape(rows, [count, steps, sizes.heads, head_size]), [0, 2, 1, 3])

    embedded = tf.gather(weights["pieces"], pieces) + weights["positions"][:steps]
    states = [norm("norm", tf.reshape(embedded, [-1, sizes.width]))]
    for i in range(depth):
        query, key, value = (
            by_head(dense(f"{i}/{name}", states[-1])) for name in ("query", "key", "value")
        )
        scores = tf.matmul(query, key, transpose_b=True) * head_size**-0.5 + padding
        heads = tf.transpose(tf.nn.softmax(scores) @ value, [0, 2, 1, 3])
        merged = dense(f"{i}/merge", tf.reshape(heads, [-1, sizes.width]))
        attended = norm(f"{i}/attention_norm", states[-1] + merged)
        changed = dense(f"{i}/contract", tf.nn.gelu(dense(f"{i}/expand", attended)))
        states.append(norm(f"{i}/output_norm", attended + changed))
    return states
