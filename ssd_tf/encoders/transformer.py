"""The encoder of BERT (Devlin et al., 2019), which RoBERTa, XLM-R, DistilBERT and MiniLM share.

keras-hub needs Keras 3, and transformers no longer has TensorFlow models, so neither serves both
stacks. The tests hold this one to the outputs of transformers.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import tensorflow as tf

from ssd_tf.encoders.adapters import DOWN, UP
from ssd_tf.encoders.encoder_files import Sizes
from ssd_tf.ops.fusing import fused

Weights = Mapping[str, Any]


def frozen(arrays: Mapping[str, Any], matrices: tf.DType) -> dict[str, tf.Variable]:
    """An encoder's `arrays` as weights whose blocks multiply in the type `matrices`."""
    narrow = {name for name, x in arrays.items() if name.endswith("/kernel") and len(x.shape) == 2}
    return {
        name: tf.Variable(tf.cast(x, matrices) if name in narrow else x, trainable=False)
        for name, x in arrays.items()
    }


def piece_vectors(
    weights: Weights, sizes: Sizes, depth: int, pieces: tf.Tensor, lengths: tf.Tensor, top: int = 0
) -> tf.Tensor:
    """The mean of the `top` of `depth` blocks, or of three fifths. Ids [W, L] to [W, L, width]."""
    count, steps, head_size = tf.shape(pieces)[0], tf.shape(pieces)[1], sizes.width // sizes.heads
    real = tf.sequence_mask(lengths, steps)
    padding = tf.where(real, 0.0, -1e9)[:, None, None, :]

    # Not `gather_nd` and `scatter_nd`: to scatter repeatably, a GPU goes through the host.
    places = tf.cast(tf.where(tf.reshape(real, [-1]))[:, 0], tf.int32)

    # Only attention needs the windows. All else reads a row for each piece that is not padding.
    def as_rows(windows: tf.Tensor) -> tf.Tensor:
        rows = tf.gather(tf.reshape(windows, [-1, sizes.width]), places)
        return fused(rows, "pack", windows, real)

    def as_windows(rows: tf.Tensor) -> tf.Tensor:
        padded = tf.math.unsorted_segment_sum(rows, places, count * steps)
        return fused(tf.reshape(padded, [count, steps, sizes.width]), "pad", rows, real)

    def dense(name: str, rows: tf.Tensor) -> tf.Tensor:
        kernel, bias = weights[f"{name}/kernel"], weights[f"{name}/bias"]
        product = tf.matmul(tf.cast(rows, kernel.dtype), kernel)
        found = tf.nn.bias_add(tf.cast(product, rows.dtype), bias)
        found = fused(found, "dense", rows, kernel, bias, name=name)
        if f"{name}/{UP}" in weights:  # An adapter in training, which would cost more if merged.
            found += rows @ weights[f"{name}/{DOWN}"] @ weights[f"{name}/{UP}"]
        return found

    def norm(name: str, rows: tf.Tensor) -> tf.Tensor:
        kernel, bias = weights[f"{name}/kernel"], weights[f"{name}/bias"]
        centred = rows - tf.reduce_mean(rows, axis=1, keepdims=True)
        scale = tf.math.rsqrt(tf.reduce_mean(tf.square(centred), 1, keepdims=True) + sizes.epsilon)
        found = centred * scale * kernel + bias
        return fused(found, "layer_norm", rows, kernel, bias, epsilon=sizes.epsilon)

    def by_head(rows: tf.Tensor) -> tf.Tensor:
        split = tf.reshape(as_windows(rows), [count, steps, sizes.heads, head_size])
        return tf.transpose(split, [0, 2, 1, 3])

    looked_up = fused(tf.gather(weights["pieces"], pieces), "lookup", weights["pieces"], pieces)
    states = [norm("norm", as_rows(looked_up + weights["positions"][:steps]))]
    for i in range(depth):
        query, key, value = (
            by_head(dense(f"{i}/{name}", states[-1])) for name in ("query", "key", "value")
        )
        scores = tf.matmul(query, key, transpose_b=True) * head_size**-0.5 + padding
        heads = tf.transpose(tf.nn.softmax(scores) @ value, [0, 2, 1, 3])
        merged = dense(f"{i}/merge", as_rows(tf.reshape(heads, [count, steps, sizes.width])))
        attended = norm(f"{i}/attention_norm", states[-1] + merged)
        expanded = dense(f"{i}/expand", attended)
        changed = dense(f"{i}/contract", fused(tf.nn.gelu(expanded), "gelu", expanded))
        states.append(norm(f"{i}/output_norm", attended + changed))
    first, *rest = states[-top or 2 * depth // 5 + 1 :]
    return as_windows(sum(rest, first) / (1 + len(rest)))
