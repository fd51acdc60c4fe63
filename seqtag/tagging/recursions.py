"""Viterbi and forward-backward for one sentence of T tokens, with K tags.

Each runs as Python or compiled. Only their inner steps have two forms: loops where numba is
installed, and NumPy where it is not. The scores are as `decoding.CRFScores` describes them.
"""

from __future__ import annotations

import numpy as np

from seqtag.system.deferred import deferred_kernel, inner_step


def _work(by_token: np.ndarray, by_pair: np.ndarray) -> int:
    return by_token.size * by_token.shape[1]


@deferred_kernel(_work)
def best_path(emissions: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The Viterbi path. Of equal choices it takes the first tag."""
    length, size = emissions.shape
    best, back = emissions.astype(np.float64), np.empty((length, size), np.intp)
    arriving = np.ascontiguousarray(transitions.transpose(0, 2, 1)).astype(np.float64)
    pairs, before, rows = arriving[0], best[0], np.arange(0, size * size, size)
    for t in range(1, length):
        if len(arriving) > 1:
            pairs = arriving[t]
        before = _add_best(before, pairs, rows, best[t], back[t])
    path = np.empty(length, np.int32)
    path[-1] = tag = before.argmax()
    for t in range(length - 1, 0, -1):
        path[t - 1] = tag = back[t, tag]
    return path


def scaled_forward_backward(
    emitted: np.ndarray, moved: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rabiner's recursions on the scores' exponentials: `alpha * beta` is each tag's marginal."""
    length, size = emitted.shape
    alpha, beta, scale = np.empty((length, size)), np.empty((length, size)), np.empty(length)
    alpha[0] = beta[-1] = 1.0
    pairs, before = moved[0], alpha[0]
    for t in range(length):
        if len(moved) > 1:
            pairs = moved[t]
        row = alpha[t]
        if t:
            _vector_by_matrix(before, pairs, row)
        scale[t], before = _weigh(row, emitted[t]), row
    after, ahead = beta[-1], np.empty(size)
    for t in range(length - 1, 0, -1):
        if len(moved) > 1:
            pairs = moved[t]
        np.multiply(emitted[t], after, ahead)
        ahead /= scale[t]
        after = _matrix_by_vector(pairs, ahead, beta[t - 1])
    return alpha, beta, scale


forward_backward = deferred_kernel(_work)(scaled_forward_backward)


def _add_best_at_once(
    before: np.ndarray, pairs: np.ndarray, rows: np.ndarray, best: np.ndarray, back: np.ndarray
) -> np.ndarray:
    reached = pairs + before
    best += reached.take(reached.argmax(1, back) + rows)
    return best


@inner_step(_add_best_at_once)
def _add_best(
    before: np.ndarray, pairs: np.ndarray, rows: np.ndarray, best: np.ndarray, back: np.ndarray
) -> np.ndarray:
    """Adds to each tag's score that of the best way to it, and notes the tag before in `back`.

    `pairs` has a row for each tag that is reached, and `rows` are their offsets in it.
    """
    for k in range(len(best)):
        peak, back[k] = -np.inf, 0
        for j in range(len(best)):
            if before[j] + pairs[k, j] > peak:
                peak, back[k] = before[j] + pairs[k, j], j
        best[k] += peak
    return best


@inner_step(np.ndarray.dot)
def _vector_by_matrix(vector: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> np.ndarray:
    out[:] = 0
    for j in range(len(vector)):
        for k in range(len(out)):
            out[k] += vector[j] * matrix[j, k]
    return out


@inner_step(np.ndarray.dot)
def _matrix_by_vector(matrix: np.ndarray, vector: np.ndarray, out: np.ndarray) -> np.ndarray:
    for j in range(len(out)):
        total = 0.0
        for k in range(len(vector)):
            total += matrix[j, k] * vector[k]
        out[j] = total
    return out


def _weigh_at_once(row: np.ndarray, weights: np.ndarray) -> float:
    row *= weights
    total = max(sum(row.tolist()), 1e-300)
    row /= total
    return total


@inner_step(_weigh_at_once)
def _weigh(row: np.ndarray, weights: np.ndarray) -> float:
    """Multiplies `row` by `weights`, and divides it by its sum, which it returns."""
    total = 0.0
    for k in range(len(row)):
        row[k] *= weights[k]
        total += row[k]
    total = max(total, 1e-300)
    for k in range(len(row)):
        row[k] /= total
    return total
