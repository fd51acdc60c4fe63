"""The forward-backward algorithm, as a pure function of arrays.

Tagging runs this plain statement. EM runs `ddn.em.kernels`, which is held to it.

Shapes: T tokens, B sentences of that same length, S states.
    start [S]: P(Y_1 = y).
    transitions [S, S]: P(Y_t+1 = y' | Y_t = y).
    evidence [T, B, S]: the probability of what is seen at token t, given Y_t = y. That is
        P(X_t | y) for an HMM, times P(Z_t | Z_t-1, Z_t+1, X_t, y) for a labelled sentence of a DDN.
"""

from __future__ import annotations

from typing import NamedTuple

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
