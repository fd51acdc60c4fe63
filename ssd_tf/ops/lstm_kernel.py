"""An LSTM's recurrence. It computes what `keras.layers.LSTM` does, and skips padding.

Shapes: N rows, H units. Sequence b is the rows from `starts[b]`, `lengths[b]` of them. The gates
are in Keras's order: input, forget, candidate, output.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from seqtag.system.kernels import kernel

_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "nsz"}, "error_model": "numpy"}
_F = np.float32


def recur(
    projected: tf.Tensor, recurrent: tf.Tensor, starts: tf.Tensor, lengths: tf.Tensor, reverse: bool
) -> tf.Tensor:
    """The states [N, H], zero in padding, given each row's x W + b [N, 4H] and U [H, 4H]."""
    units = recurrent.shape[0]

    @tf.custom_gradient
    def operation(projected: tf.Tensor, recurrent: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        order = starts, lengths, reverse
        states, before, gates, cells = tf.numpy_function(
            _forward, [projected, recurrent, *order], [tf.float32] * 4, stateful=False
        )

        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            given = [tf.convert_to_tensor(upstream), tf.transpose(recurrent), gates, cells, *order]
            found = tf.numpy_function(_backward, given, tf.float32, stateful=False)
            found = tf.ensure_shape(found, [None, 4 * units])
            return found, tf.matmul(tf.reshape(before, [-1, units]), found, transpose_a=True)

        return tf.ensure_shape(states, [None, units]), gradient

    return operation(projected, tf.convert_to_tensor(recurrent))


def _schedule(starts: np.ndarray, lengths: np.ndarray, reverse: bool) -> tuple[Any, int, Any]:
    """Each sequence's first row, the stride, and the lengths; longest first."""
    order = np.argsort(-lengths, kind="stable")
    firsts = starts + lengths - 1 if reverse else starts
    return firsts[order], -1 if reverse else 1, lengths[order]


def _forward(projected: np.ndarray, recurrent: np.ndarray, *order: Any) -> tuple[np.ndarray, ...]:
    shape = len(projected), len(recurrent)
    outputs = (
        np.zeros(shape, _F),
        np.zeros(shape, _F),
        np.empty_like(projected),
        np.empty(shape, _F),
    )
    _forward_loop(projected, recurrent, *_schedule(*order), *outputs)
    return outputs


def _backward(
    upstream: np.ndarray, transposed: np.ndarray, gates: np.ndarray, cells: np.ndarray, *order: Any
) -> np.ndarray:
    found = np.zeros_like(gates)
    _backward_loop(upstream, transposed, gates, cells, *_schedule(*order), found)
    return found


@kernel(inline="always", **_OPTIONS)
def tanh(x: Any) -> Any:
    """Within 3e-7, and it vectorises: Lambert's fraction at x / 2, then the double-angle rule."""
    half = min(max(x, _F(-9.5)), _F(9.5)) * _F(0.5)
    s = half * half
    p = half * (_F(135135) + s * (_F(17325) + s * (_F(378) + s)))
    q = _F(135135) + s * (_F(62370) + s * (_F(3150) + s * _F(28)))
    return _F(2) * p * q / (p * p + q * q)


@kernel(**_OPTIONS)
def _forward_loop(
    projected: np.ndarray,
    recurrent: np.ndarray,
    firsts: np.ndarray,
    stride: int,
    lengths: np.ndarray,
    states: np.ndarray,
    before: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
) -> None:
    active, units = len(lengths), len(recurrent)
    h, c = np.zeros((active, units), _F), np.zeros((active, units), _F)
    carried, scale = np.zeros((active, 4 * units), _F), np.full(4 * units, 0.5, _F)
    scale[2 * units : 3 * units] = 1  # sigmoid(x) is (1 + tanh(x / 2)) / 2, so one loop does all.
    for t in range(lengths[0]):
        while lengths[active - 1] <= t:
            active -= 1
        if t:
            np.dot(h[:active], recurrent, carried[:active])
        for b in range(active):
            row = np.uint64(firsts[b] + stride * t)
            for j in range(4 * units):
                value = tanh(scale[j] * (projected[row, j] + carried[b, j]))
                gates[row, j] = scale[j] * value + (_F(1) - scale[j])
            i, f, g, o = _split(gates[row], units)
            for j in range(units):
                before[row, j] = h[b, j]
            for j in range(units):
                cells[row, j] = c[b, j] = f[j] * c[b, j] + i[j] * g[j]
            for j in range(units):
                states[row, j] = h[b, j] = o[j] * tanh(c[b, j])


@kernel(**_OPTIONS)
def _backward_loop(
    upstream: np.ndarray,
    transposed: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    firsts: np.ndarray,
    stride: int,
    lengths: np.ndarray,
    found: np.ndarray,
) -> None:
    """Fills `found` with the gradient in each gate's input."""
    size, units, one = len(lengths), cells.shape[1], _F(1)
    d_h, d_c = np.zeros((size, units), _F), np.zeros((size, units), _F)
    d_gates, no_cell, active = np.empty((size, 4 * units), _F), np.zeros(units, _F), 0
    for t in range(lengths[0] - 1, -1, -1):
        while active < size and lengths[active] > t:
            active += 1
        for b in range(active):
            row = firsts[b] + stride * t
            i, f, g, o = _split(gates[row], units)
            d_i, d_f, d_g, d_o = _split(d_gates[b], units)
            cell, last, given = cells[row], cells[row - stride] if t else no_cell, upstream[row]
            for j in range(units):
                total, squashed = d_h[b, j] + given[j], tanh(cell[j])
                d_o[j] = total * squashed * o[j] * (one - o[j])
                d_c[b, j] += total * o[j] * (one - squashed * squashed)
            for j in range(units):
                d_i[j] = d_c[b, j] * g[j] * i[j] * (one - i[j])
                d_g[j] = d_c[b, j] * i[j] * (one - g[j] * g[j])
            for j in range(units):
                d_f[j] = d_c[b, j] * last[j] * f[j] * (one - f[j])
                d_c[b, j] *= f[j]
            for j in range(4 * units):
                found[np.uint64(row), j] = d_gates[b, j]
        if t:
            np.dot(d_gates[:active], transposed, d_h[:active])


@kernel(inline="always")
def _split(row: np.ndarray, units: int) -> tuple[np.ndarray, ...]:
    return row[:units], row[units : 2 * units], row[2 * units : 3 * units], row[3 * units :]
