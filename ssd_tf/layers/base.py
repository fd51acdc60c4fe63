"""What our layers share: a config that round-trips, and weight names that suit both stacks."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ssd_tf.ops import forks, stack
from ssd_tf.ops.stack import keras, short_name, variable

Shape = Sequence[int | None]

DTYPE = "float32"  # Whatever Keras's global policy is: the kernels and stored weights need it.


class Layer(keras.layers.Layer):
    """A layer that keeps each constructor argument as the attribute of that name."""

    def __init__(self, **kwargs: Any) -> None:
        forks.refuse_if_forked()
        super().__init__(**{"dtype": DTYPE} | kwargs)

    def get_config(self) -> dict[str, Any]:
        parameters = inspect.signature(type(self).__init__).parameters
        own = {name: getattr(self, name) for name in parameters if name not in ("self", "kwargs")}
        return super().get_config() | own

    def _add_table(self, name: str, rows: int, size: int, limit: float) -> Any:
        """A weight of embeddings, which start uniformly within ±`limit`."""
        uniform = keras.initializers.RandomUniform(-limit, limit)
        return self.add_weight(name=name, shape=(rows, size), initializer=uniform)

    def variables_by_name(self, prefix: str) -> dict[str, tf.Variable]:
        """Every variable, named by the attributes that lead to it. Saved models use these names."""
        found: dict[str, tf.Variable] = {}
        for name, child in sorted(vars(self).items()):
            if isinstance(child, Layer):
                found |= child.variables_by_name(f"{prefix}/{name}")
            elif isinstance(child, keras.layers.Layer):
                found |= {f"{prefix}/{name}/{short_name(w)}": variable(w) for w in child.weights}
            elif any(child is weight for weight in self.weights):
                found[f"{prefix}/{name}"] = variable(child)
        return found


def use_kernels() -> bool:
    """Whether to run our compiled CPU loops. If not, a graph has TensorFlow's operations alone."""
    return not stack.HAS_GPU


def dense(inputs: int | None, outputs: int, activation: str | None = None) -> Any:
    """A built Keras dense layer."""
    layer = keras.layers.Dense(outputs, activation=activation, dtype=DTYPE)
    layer.build((None, inputs))
    return layer


def per_token(layer: Any, inputs: tf.Tensor) -> tf.Tensor:
    """Applies a dense layer to [B, T, features] as one matrix product."""
    outputs = layer(tf.reshape(inputs, [-1, inputs.shape[-1]]))
    return tf.reshape(outputs, [tf.shape(inputs)[0], tf.shape(inputs)[1], outputs.shape[-1]])
