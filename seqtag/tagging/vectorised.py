"""The loops of `decoding` in NumPy, for an installation without numba, which takes 200 MB."""

from __future__ import annotations

import numpy as np


def best_path(emissions: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The Viterbi path."""
    length, size = emissions.shape
    arriving = _by_token(transitions.swapaxes(1, 2).astype(np.float64, order="C"), length)
    emissions, tags = emissions.astype(np.float64), np.arange(size)
    best, back = emissions[0], []
    for pairs, own in zip(arriving[1:], emissions[1:], strict=True):
        reached = pairs + best
        back.append(reached.argmax(axis=1))
        best = reached[tags, back[-1]] + own
    path = [best.argmax()]
    for before in reversed(back):
        path.append(before[path[-1]])
    return np.array(path[::-1], np.int32)


def forward_backward(
    emitted: np.ndarray, moved: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rabiner's scaled recursions: `alpha * beta` is each tag's marginal probability."""
    length, pairs = len(emitted), _by_token(moved, len(emitted))
    alpha, beta, scale = np.empty_like(emitted), np.ones_like(emitted), np.empty(length)
    for t in range(length):
        mass = alpha[t - 1].dot(pairs[t]) * emitted[t] if t else emitted[0]
        scale[t] = total = max(sum(mass.tolist()), 1e-300)
        alpha[t] = mass / total
    ahead = emitted / scale[:, None]
    for t in range(length - 1, 0, -1):
        beta[t - 1] = pairs[t].dot(ahead[t] * beta[t])
    return alpha, beta, scale


def _by_token(pairs: np.ndarray, length: int) -> list[np.ndarray]:
    return [pairs[0]] * length if len(pairs) == 1 else list(pairs)
