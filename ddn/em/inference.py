"""The forward-backward algorithm, as a pure function of arrays.

Tagging runs this, and so needs no compiler. EM runs `ddn.em.kernels`, which also counts.

Shapes: T tokens, B sentences of that same length, S states.
    start [S]: P(Y_1 = y).
    transitions [S, S]: P(Y_t+1 = y' | Y_t = y).
    evidence [T, B, S]: the probability of what is seen at token t, given Y_t = y. That is
        P(X_t | y) for an HMM, times P(Z_t | Z_t-1, Z_t+1, X_t, y) for a labelled sentence of a DDN.
"""

from __future__ import annotations

import numpy as np


def posteriors(start: np.ndarray, transitions: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """P(Y_t = y | sentence), Eq. 6, scaled as in Rabiner (1989). [T, B, S]

    As printed, Eq. 6 should divide by the sum of α_T.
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

    beta = np.ones((size, states), evidence.dtype)
    for t in range(length - 1, 0, -1):
        ahead = evidence[t] * beta
        ahead /= scale[t]
        beta = ahead @ transitions.T
        alpha[t - 1] *= beta
    return alpha
