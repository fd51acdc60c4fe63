"""Adam with sparse updates, which neither version of Keras has."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping

import tensorflow as tf

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7


class LazyAdam:
    """Adam (Kingma and Ba, 2015) that touches only the embedding rows that a batch used.

    Args:
        variables: What it may update, by name.
        clip_norm: The largest global norm of a gradient.
        shares: The share of the rate that variables get whose names have these beginnings.

    Attributes:
        state: Its own variables by name, for checkpoints.
    """

    def __init__(
        self,
        variables: Mapping[str, tf.Variable],
        clip_norm: float,
        shares: Mapping[str, float] | None = None,
    ) -> None:
        self._shares = shares or {}
        self.variables, self._clip_norm = dict(variables), clip_norm
        self.state: dict[str, tf.Variable] = {}
        for name, variable in variables.items():
            for slot, shape in (("m", variable.shape), ("v", variable.shape), ("steps", ())):
                self.state[f"{name}/{slot}"] = tf.Variable(tf.zeros(shape), trainable=False)

    def minimise(self, loss: tf.Tensor, rate: float | tf.Tensor) -> tf.Tensor:
        """In a `tf.function`, steps what `loss` depends on. Returns the gradient's norm."""
        # A tape would add a tensor's gradients in one AddN, whose order of three or more terms
        # depends on which thread frees a buffer first. Added in pairs, they round the same way.
        in_pairs = tf.AggregationMethod.EXPERIMENTAL_TREE
        found = tf.gradients(loss, list(self.variables.values()), aggregation_method=in_pairs)
        gradients = {
            name: _merged(gradient)
            for name, gradient in zip(self.variables, found, strict=True)
            if gradient is not None
        }
        norm = tf.linalg.global_norm(list(gradients.values()))
        scale = self._clip_norm / tf.maximum(norm, self._clip_norm)
        # Tracing takes time for each operation, and a Python number is a new one at each use.
        constant = functools.cache(lambda number: tf.constant(number, tf.float32))
        for name, gradient in gradients.items():
            share = next((x for start, x in self._shares.items() if name.startswith(start)), 1.0)
            self._update(name, gradient, scale, rate * share, constant)
        return norm

    def _update(
        self,
        name: str,
        gradient: tf.Tensor,
        scale: tf.Tensor,
        rate: float | tf.Tensor,
        constant: Callable[[float], tf.Tensor],
    ) -> None:
        variable, m, v = self.variables[name], self.state[f"{name}/m"], self.state[f"{name}/v"]
        steps = self.state[f"{name}/steps"].assign_add(constant(1.0)).value()
        power_1, power_2 = constant(_BETA_1) ** steps, constant(_BETA_2) ** steps
        if not isinstance(gradient, tf.IndexedSlices):
            tf.raw_ops.ResourceApplyAdam(
                var=variable.handle,
                m=m.handle,
                v=v.handle,
                beta1_power=power_1,
                beta2_power=power_2,
                lr=rate if tf.is_tensor(rate) else constant(rate),
                beta1=constant(_BETA_1),
                beta2=constant(_BETA_2),
                epsilon=constant(_EPSILON),
                grad=gradient * scale,
            )
            return
        rows, values = gradient.indices, gradient.values * scale
        mean = _BETA_1 * tf.gather(m, rows) + (1 - _BETA_1) * values
        square = _BETA_2 * tf.gather(v, rows) + (1 - _BETA_2) * tf.square(values)
        step = rate * tf.sqrt(1 - power_2) / (1 - power_1) * mean / (tf.sqrt(square) + _EPSILON)
        m.scatter_update(tf.IndexedSlices(mean, rows))
        v.scatter_update(tf.IndexedSlices(square, rows))
        variable.scatter_sub(tf.IndexedSlices(step, rows))


def _merged(gradient: tf.Tensor) -> tf.Tensor:
    """A sparse gradient with each row once."""
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, positions = tf.unique(gradient.indices)
    summed = tf.math.unsorted_segment_sum(gradient.values, positions, tf.size(rows))
    return tf.IndexedSlices(summed, rows, gradient.dense_shape)
