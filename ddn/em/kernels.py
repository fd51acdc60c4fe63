"""The E-step and Viterbi, each as one compiled pass over a block. Shapes are `ddn.em.inference`'s.

The evidence of token t of sentence b is `table[rows[t, b]]`, which spares copying it out.
"""

from __future__ import annotations

import numpy as np

from seqtag.system.kernels import kernel

_FAST_SUMS = {"reassoc", "contract", "nsz", "arcp"}  # Lets sums vectorise, and keeps NaN as it is.


@kernel(fastmath=_FAST_SUMS, error_model="numpy")
def add_expected_counts(
    start: np.ndarray,
    transitions: np.ndarray,
    table: np.ndarray,
    rows: np.ndarray,
    words: np.ndarray,
    counts: tuple[np.ndarray, ...],
) -> float:
    """Adds a block to the `counts` of starts, transitions and words. Returns its log-likelihood.

    The counts are Eqs. 6 and 7. As printed, Eq. 7 lacks the emission at t + 1.
    """
    (length, size), states = rows.shape, len(start)
    one, zero = start.dtype.type(1), start.dtype.type(0)
    alpha = np.empty((length, size, states), start.dtype)
    scale, log_likelihood = np.empty((length, size), start.dtype), 0.0
    alpha[0] = start
    for t in range(length):
        if t:
            np.dot(alpha[t - 1], transitions, alpha[t])
        for b in range(size):
            row, total = np.uint64(rows[t, b]), zero
            for y in range(states):
                alpha[t, b, y] *= table[row, y]
                total += alpha[t, b, y]
            inverse = scale[t, b] = one / total
            for y in range(states):
                alpha[t, b, y] *= inverse
            log_likelihood += np.log(total)

    starts, pairs, emissions = counts
    reverse, beta = np.ascontiguousarray(transitions.T), np.ones((size, states), start.dtype)
    ahead = np.empty_like(alpha)
    for t in range(length - 1, -1, -1):
        for b in range(size):
            row, word, inverse = np.uint64(rows[t, b]), np.uint64(words[t, b]), scale[t, b]
            for y in range(states):
                emissions[word, y] += alpha[t, b, y] * beta[b, y]
            for y in range(states):
                ahead[t, b, y] = table[row, y] * beta[b, y] * inverse
        if t:
            np.dot(ahead[t], reverse, beta)
    starts += (alpha[0] * beta).sum(axis=0)
    if length > 1:
        pairs += transitions * (alpha[:-1].reshape(-1, states).T @ ahead[1:].reshape(-1, states))
    return log_likelihood


@kernel(fastmath=True, error_model="numpy")
def viterbi(
    start: np.ndarray, transitions: np.ndarray, table: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The most probable states, by scaled products instead of sums of logarithms. [T, B]

    It skips the states that cannot win, which makes it several times as fast as the taggers'
    `best_path` on an HMM's many states. That needs one matrix of transitions for a whole block.
    """
    (length, size), states = rows.shape, len(start)
    paths, best = np.empty((length, size), np.int32), np.empty((length, states), start.dtype)
    reverse, scores = np.ascontiguousarray(transitions.T), np.empty(states, start.dtype)
    least = np.array([transitions[y].min() for y in range(states)]) / transitions.max()
    rivals, leader = np.zeros(states + 4, np.uint64), 0
    for b in range(size):
        scores[:] = start
        for t in range(length):
            row = np.uint64(rows[t, b])
            for y in range(states):
                scores[y] *= table[row, y]
            leader = _argmax(scores)
            inverse = start.dtype.type(1) / scores[leader]
            for y in range(states):
                best[t, y] = scores[y] * inverse
                scores[y] = 0
            count = 0
            for x in range(states):  # From any other state, the leader wins everywhere.
                rivals[count] = x
                count += best[t, x] >= least[leader]
            for i in range(4):
                rivals[count + i] = leader
            for i in range(0, count, 4):  # Four at once save three passes over `scores`.
                p, q, r, s = rivals[i], rivals[i + 1], rivals[i + 2], rivals[i + 3]
                at_p, at_q, at_r, at_s = best[t, p], best[t, q], best[t, r], best[t, s]
                for y in range(states):
                    first = max(at_p * transitions[p, y], at_q * transitions[q, y])
                    second = max(at_r * transitions[r, y], at_s * transitions[s, y])
                    scores[y] = max(scores[y], max(first, second))
        # With no back-pointers the loop above vectorises; the few that matter are found here.
        paths[-1, b] = leader
        for t in range(length - 2, -1, -1):
            after = np.uint64(paths[t + 1, b])
            for x in range(states):
                scores[x] = best[t, x] * reverse[after, x]
            paths[t, b] = _argmax(scores)
    return paths


@kernel(inline="always", fastmath=True)
def _argmax(values: np.ndarray) -> int:
    """In two passes, both of which vectorise."""
    peak, found = values[0], np.int32(len(values) - 1)
    for i in range(len(values)):
        peak = max(peak, values[i])
    for i in range(len(values)):
        found = min(found, np.int32(i) if values[i] == peak else np.int32(len(values) - 1))
    return int(found)
