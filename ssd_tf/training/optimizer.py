"""Adam with sparse updates, which neither version of Keras has."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from ssd_tf.ops import stack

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
        self.variables, self._clip_norm = dict(variables), clip_norm
        self._shares = [
            next((x for start, x in (shares or {}).items() if name.startswith(start)), 1.0)
            for name in variables
        ]
        self._steps = tf.Variable(tf.zeros(len(variables)), trainable=False)
        self.state: dict[str, tf.Variable] = {}
        for i, (name, variable) in enumerate(variables.items()):
            for slot in ("m", "v"):
                self.state[f"{name}/{slot}"] = tf.Variable(tf.zeros(variable.shape), False)
            self.state[f"{name}/steps"] = _Element(self._steps, i)

    def minimise(self, loss: tf.Tensor, rate: float | tf.Tensor) -> tf.Tensor:
        """In a `tf.function`, steps what `loss` depends on. Returns the gradient's norm."""
        # A tape would add a tensor's gradients in one AddN, whose order of three or more terms
        # depends on which thread frees a buffer first. Added in pairs, they round the same way.
        in_pairs = tf.AggregationMethod.EXPERIMENTAL_TREE
        found = tf.gradients(loss, list(self.variables.values()), aggregation_method=in_pairs)
        rates = self._next_rates(rate, [gradient is not None for gradient in found])
        gradients, rows = {}, {}
        for (name, variable), gradient in zip(self.variables.items(), found, strict=True):
            if isinstance(gradient, tf.IndexedSlices):
                rows[name] = (_masked_rows if stack.HAS_GPU else _listed_rows)(gradient, variable)
            elif gradient is not None:
                gradients[name] = gradient
        parts, parted = self._joined(gradients)
        norm = tf.linalg.global_norm([*parts, *(each.gradient for each in rows.values())])
        scale = self._clip_norm / tf.maximum(norm, self._clip_norm)
        # Tracing takes time for each operation, and a Python number is a new one at each use.
        constant = functools.cache(lambda number: tf.constant(number, tf.float32))
        for name, gradient in zip(gradients, parted([x * scale for x in parts]), strict=True):
            tf.raw_ops.ResourceApplyAdam(
                var=self.variables[name].handle,
                m=self.state[f"{name}/m"].handle,
                v=self.state[f"{name}/v"].handle,
                beta1_power=constant(0.0),  # The rate has these corrections.
                beta2_power=constant(0.0),
                lr=rates[name],
                beta1=constant(_BETA_1),
                beta2=constant(_BETA_2),
                epsilon=constant(_EPSILON),
                grad=gradient,
            )
        for name, used in rows.items():
            self._update_rows(name, used, scale, rates[name])
        return norm

    def _next_rates(self, rate: float | tf.Tensor, moving: list[bool]) -> dict[str, tf.Tensor]:
        """Counts a step of the `moving` variables, and gives each its rate, corrected for bias."""
        steps = tf.maximum(self._steps.assign_add(np.array(moving, np.float32)), 1.0)
        rates = rate * tf.constant(self._shares, tf.float32)
        rates = rates * tf.sqrt(1 - _BETA_2**steps) / (1 - _BETA_1**steps)
        each = map(tf.squeeze, tf.split(rates, len(moving)))
        return dict(zip(self.variables, each, strict=True))

    def _joined(self, gradients: Mapping[str, tf.Tensor]) -> tuple[list[tf.Tensor], Callable]:
        """The gradients as one vector, where that saves more than its copies, and the way back."""
        if not (stack.HAS_GPU and gradients):
            return list(gradients.values()), list
        shapes, flat = [self.variables[name].shape for name in gradients], tf.constant([-1])

        def parted(whole: list[tf.Tensor]) -> list[tf.Tensor]:
            parts = tf.split(whole[0], [shape.num_elements() for shape in shapes])
            return list(map(tf.reshape, parts, shapes))

        return [tf.concat([tf.reshape(each, flat) for each in gradients.values()], 0)], parted

    def _update_rows(self, name: str, rows: _Rows, scale: tf.Tensor, rate: tf.Tensor) -> None:
        variable, m, v = self.variables[name], self.state[f"{name}/m"], self.state[f"{name}/v"]
        gradient = rows.gradient * scale
        mean = _BETA_1 * rows.read(m) + (1 - _BETA_1) * gradient
        square = _BETA_2 * rows.read(v) + (1 - _BETA_2) * tf.square(gradient)
        rows.write(variable, rows.read(variable) - rate * mean / (tf.sqrt(square) + _EPSILON))
        rows.write(m, mean)
        rows.write(v, square)


class _Element(NamedTuple):
    """One number of a `vector`, which a checkpoint stores as if it were a variable."""

    vector: tf.Variable
    place: int

    def numpy(self) -> np.ndarray:
        return self.vector.numpy()[self.place]

    def assign(self, value: np.ndarray) -> None:
        values = np.array(self.vector.numpy())
        values[self.place] = np.asarray(value).item()
        self.vector.assign(values)


class _Rows(NamedTuple):
    """A table's `gradient`, and how to read and write the same rows of any table of its shape."""

    gradient: tf.Tensor
    read: Callable[[tf.Variable], tf.Tensor]
    write: Callable[[tf.Variable, tf.Tensor], Any]


def _listed_rows(gradient: tf.IndexedSlices, _: tf.Variable) -> _Rows:
    """The rows that were used, once each."""
    rows, positions = tf.unique(gradient.indices)
    return _Rows(
        tf.math.unsorted_segment_sum(gradient.values, positions, tf.size(rows)),
        lambda table: tf.gather(table, rows),
        lambda table, values: table.scatter_update(tf.IndexedSlices(values, rows)),
    )


def _masked_rows(gradient: tf.IndexedSlices, variable: tf.Variable) -> _Rows:
    """Every row, of which only those that were used are written.

    To scatter repeatably on a GPU, TensorFlow copies the whole table to the host and back.
    """
    rows, size = gradient.indices, variable.shape[0]
    used = tf.math.unsorted_segment_max(tf.ones([tf.size(rows), 1]), rows, size) > 0
    return _Rows(
        tf.math.unsorted_segment_sum(gradient.values, rows, size),
        tf.convert_to_tensor,
        lambda table, values: table.assign(tf.where(used, values, table), read_value=False),
    )
