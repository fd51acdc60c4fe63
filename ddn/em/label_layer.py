"""The label layer P(Z_t | Z_t-1, Z_t+1, X_t, Y_t): multinomial logistic regression, Section 4.1."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ddn.em.blocks import Block


class LabelLayer:
    """The paper's W, with a row for each previous tag, next tag, labelled word and state.

    Attributes:
        weights: [features + 1, tags], the last row being the bias. All zero is uniform.
    """

    def __init__(self, labelled: Sequence[Block], tags: int, words: int, states: int) -> None:
        self._edge = tags  # The edge of a sentence is one more tag.
        seen = np.unique(np.concatenate([block.words.ravel() for block in labelled]))
        self._word_rows = np.zeros(words, np.int32)
        self._word_rows[seen] = 2 * (tags + 1) + np.arange(len(seen))
        self._first_state = 2 * (tags + 1) + len(seen)
        self.weights = np.zeros((self._first_state + states + 1, tags))

    def _context(self, words: np.ndarray, tags: np.ndarray) -> list[np.ndarray]:
        """The rows of each token's previous tag, next tag and word. Each is [T, B]."""
        padded = np.pad(tags, [(1, 1), (0, 0)], constant_values=self._edge)
        return [padded[:-2], self._edge + 1 + padded[2:], self._word_rows[words]]

    def factor(self, words: np.ndarray, tags: np.ndarray, dtype: np.dtype) -> np.ndarray:
        """The probability of each token's own tag under every state. [T, B, S]"""
        context = sum(self.weights[rows.ravel()] for rows in self._context(words, tags))
        by_token = _relative_odds(context + self.weights[-1]).astype(dtype)  # [T * B, tags]
        by_state = _relative_odds(self.weights[self._first_state : -1]).T.astype(dtype)  # [tags, S]
        own = tags.ravel()
        numerator = by_token[np.arange(len(own)), own, None] * by_state[own]
        return (numerator / (by_token @ by_state)).reshape(*tags.shape, -1)

    def examples(self, words: np.ndarray, tags: np.ndarray, states: np.ndarray) -> np.ndarray:
        """Each token's four rows of W, and its tag. [T * B, 5]"""
        columns = [*self._context(words, tags), self._first_state + states, tags]
        return np.stack(columns, axis=2).reshape(-1, 5)

    def fit(self, examples: np.ndarray, l2: float, newton_steps: int) -> None:
        """Takes Newton steps from the current weights. The order of `examples` does not matter."""
        tags = self.weights.shape[1]
        if tags < 2:
            return
        ordered = examples[np.lexsort(examples.T[::-1])]
        firsts = np.flatnonzero(np.diff(ordered, axis=0, prepend=-1).any(axis=1))
        distinct, counts = ordered[firsts], np.diff(firsts, append=len(ordered))
        size = len(distinct)
        features = sparse.csr_matrix(
            (np.ones(4 * size, np.float32), distinct[:, :4].ravel(), 4 * np.arange(size + 1)),
            shape=(size, len(self.weights) - 1),
        )
        # For two tags scikit-learn fits the difference of our columns, which doubles the penalty.
        binary = tags == 2
        penalty = l2 / 2 if binary else l2
        model = LogisticRegression(solver="newton-cg", max_iter=newton_steps, warm_start=True)
        has_alpha = "alpha" in model.get_params()  # It replaces C from scikit-learn 1.10.
        model.set_params(**{"alpha": penalty} if has_alpha else {"C": 1 / penalty})
        current = np.diff(self.weights) if binary else self.weights
        model.coef_, model.intercept_ = current[:-1].T.copy(), current[-1].copy()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # The next M-step carries on.
            warnings.filterwarnings("ignore", "(?i).*line search|The number of unique classes")
            model.fit(features, distinct[:, 4], sample_weight=counts)
        fitted = np.vstack([model.coef_.T, model.intercept_]).astype(np.float64)
        self.weights = fitted * [-0.5, 0.5] if binary else fitted


def _relative_odds(scores: np.ndarray) -> np.ndarray:
    """exp(scores) up to a factor for each row. The floor keeps products within float32."""
    return np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
