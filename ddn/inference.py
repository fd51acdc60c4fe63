"""Baum-Welch and Viterbi, as pure functions of arrays.

Shapes: T tokens, B sentences of that same length, S states.
    start [S]: P(Y_1 = y).
    transitions [S, S]: P(Y_t+1 = y' | Y_t = y).
    evidence [T, B, S]: the probability of what is seen at token t, given Y_t = y. That is
        P(X_t | y) for an HMM, times P(Z_t | Z_t-1, Z_t+1, X_t, y) for a labelled sentence of a DDN.
"""

from __future__ import annotations

from typing import NamedTuple

import numba
import numpy as np


class Posteriors(NamedTuple):
    """What a block of sentences says of its hidden states.

    Attributes:
        states: P(Y_t = y | sentence), Eq. 6. [T, B, S]
        transitions: Eq. 7, summed over tokens and sentences. [S, S]
        log_likelihood: Summed over sentences.
    """

    states: np.ndarray
    transitions: np.ndarray
    log_likelihood: float


def forward_backward(
    start: np.ndarray, transitions: np.ndarray, evidence: np.ndarray
) -> Posteriors:
    """The E-step, scaled as in Rabiner (1989): three matrix products a token.

    As printed, Eq. 7 lacks the emission at t + 1, and Eq. 6 should divide by the sum of α_T.
    """
    length, size, states = evidence.shape
    alpha, scale = np.empty_like(evidence), np.empty((length, size, 1), evidence.dtype)
    ones = np.ones((states, 1), evidence.dtype)
    alpha[0] = start
    for t in range(length):
        if t:
            np.matmul(alpha[t - 1], transitions, out=alpha[t])
        alpha[t] *= evidence[t]
        np.matmul(alpha[t], ones, out=scale[t])
        alpha[t] /= scale[t]

    pairs = np.zeros((states, states))
    beta = np.ones((size, states), evidence.dtype)
    for t in range(length - 1, 0, -1):
        ahead = evidence[t] * beta
        ahead /= scale[t]
        pairs += alpha[t - 1].T @ ahead
        beta = ahead @ transitions.T
        alpha[t - 1] *= beta
    return Posteriors(alpha, pairs * transitions, float(np.log(scale, dtype=np.float64).sum()))


def viterbi(start: np.ndarray, transitions: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """The most probable states. [T, B]"""
    floor = np.finfo(evidence.dtype).tiny
    return _max_plus(*(np.log(np.maximum(p, floor)) for p in (start, transitions, evidence)))


@numba.njit(cache=True, nogil=True, fastmath=True)
def _max_plus(start: np.ndarray, transitions: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    length, size, states = evidence.shape
    paths = np.empty((length, size), np.int32)
    best = np.empty((length, states), evidence.dtype)
    lowest = np.array([transitions[y].min() for y in range(states)])
    for b in range(size):
        best[0] = start + evidence[0, b]
        for t in range(1, length):
            before, reached = best[t - 1], best[t]
            leader = np.argmax(before)
            for y in range(states):
                reached[y] = transitions[leader, y]
            for x in range(states):
                lag = before[x] - before[leader]  # Relative scores stay precise at any length.
                if lag > lowest[leader]:  # Otherwise the leader wins everywhere.
                    for y in range(states):
                        reached[y] = max(reached[y], lag + transitions[x, y])
            for y in range(states):
                reached[y] += evidence[t, b, y]
        # With no back-pointers the loop above vectorises; the few that matter are found here.
        paths[-1, b] = np.argmax(best[-1])
        for t in range(length - 2, -1, -1):
            paths[t, b] = np.argmax(best[t] + transitions[:, paths[t + 1, b]])
    return paths


@numba.njit(cache=True, nogil=True)
def add_rows(totals: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    """`totals[rows[t, b]] += values[t, b]`, counting repeated rows."""
    for t in range(rows.shape[0]):
        for b in range(rows.shape[1]):
            total, value = totals[rows[t, b]], values[t, b]
            for y in range(len(value)):
                total[y] += value[y]
