"""The oracle for every CRF: the score of each path of a tiny problem."""

import itertools

import numpy as np


def path_scores(emissions, transitions):
    """`transitions` is [K, K], or [T, K, K] with a matrix for each token."""
    length, size = emissions.shape
    pairs = np.broadcast_to(transitions, (length, size, size))
    return {
        path: sum(float(emissions[t, k]) for t, k in enumerate(path))
        + sum(float(pairs[t, path[t - 1], path[t]]) for t in range(1, length))
        for path in itertools.product(range(size), repeat=length)
    }


def log_total(scores):
    return np.logaddexp.reduce(list(scores.values()))
