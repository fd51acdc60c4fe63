"""`plain_sem`'s states: a log-linear chain trained by contrastive estimation.

Smith and Eisner (2005). The model learns to prefer each sentence to those that differ from it by
one swap of neighbouring words. Its weights need not be probabilities, so it is not trained by EM.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse

from ddn.em.blocks import Block
from ddn.em.initialise import Counts
from ddn.hmm import HMM
from seqtag.system import threads

_RATE = 0.2  # AdaGrad's.
_LIMIT = 25.0  # Of a log-potential, so that products stay within float32.


def gradients(
    start: np.ndarray, transitions: np.ndarray, evidence: np.ndarray
) -> tuple[float, Counts]:
    """log P(sentence | its neighbourhood), summed, and its gradients in the log-potentials.

    The arguments are potentials, shaped as in `ddn.em.inference`, and so are the gradients.
    The forward pass follows three kinds of prefix: with no swap yet, ending half-way through
    the swap, and with the swap made. The backward pass is its adjoint.
    """
    length, size, states = evidence.shape
    nothing = np.zeros_like(evidence[:1])
    shown = np.stack(  # [T, 4, B, S]: no swap; the next word; the word before; after the swap.
        [
            evidence,
            np.concatenate([evidence[1:], nothing]),
            np.concatenate([nothing, evidence[:-1]]),
            evidence,
        ],
        axis=1,
    )
    sources, sinks = [0, 0, 1, 2], [0, 1, 2, 2]  # The kind of prefix before and after each.
    alpha = np.zeros((length, 3, size, states), evidence.dtype)
    parts, arriving = np.empty_like(shown), np.zeros_like(alpha[0])
    arriving[0] = start
    for t in range(length):
        reached = arriving[sources] * shown[t]
        scale = 1 / reached.sum(axis=(0, 2))[:, None]
        shown[t] *= scale
        parts[t] = reached * scale
        alpha[t, :2], alpha[t, 2] = parts[t, :2], parts[t, 2] + parts[t, 3]
        arriving = (alpha[t].reshape(-1, states) @ transitions).reshape(arriving.shape)
    own = np.maximum(alpha[-1, 0].sum(axis=1, keepdims=True), 1e-30)  # The two add up to 1.

    beta, pairs = np.zeros_like(alpha[0]), np.zeros_like(transitions)
    beta[0], beta[2] = 1 / own - 1, -1
    for t in range(length - 1, -1, -1):
        each = beta[sinks]
        parts[t] *= each
        each *= shown[t]
        each[1] += each[0]
        ahead = each[1:].reshape(-1, states)
        if t:
            pairs += alpha[t - 1].reshape(-1, states).T @ ahead
            beta = (ahead @ transitions.T).reshape(beta.shape)
    by_token = parts[:, 0] + parts[:, 3]
    by_token[1:] += parts[:-1, 1]
    by_token[:-1] += parts[1:, 2]
    found = Counts(parts[0].sum(axis=(0, 1)), pairs * transitions, by_token)
    return float(np.log(own).sum()), found


class ContrastiveChain(HMM):
    """An `HMM`'s start, and its inference. An iteration is one pass of AdaGrad over the text."""

    def _passes(
        self, blocks: Sequence[Block], resume: Mapping[str, np.ndarray] | None
    ) -> Iterator[float]:
        names = ("start", "transitions", "emissions")
        first = self.start_, self.transitions_, self._model.by_word
        self._weights = {
            name: np.log(np.maximum(array, np.exp(-_LIMIT))).astype(self.dtype)
            for name, array in zip(names, first, strict=True)
        }
        self._weights |= {f"{n}_squares": np.full_like(self._weights[n], 0.1) for n in names}
        if resume is not None:
            self._weights = {name: resume[f"weights/{name}"].copy() for name in self._weights}
        while len(self.log_likelihoods_) < self.n_iter:
            order = np.random.default_rng(len(self.log_likelihoods_)).permutation(len(blocks))
            with threads.one_thread():
                total = sum(self._step(blocks[i].words) for i in order)
            start, transitions, by_word = (np.exp(self._weights[n], dtype=float) for n in names)
            # No factor on all transitions changes a posterior. This one keeps their powers finite.
            self._set(start, transitions / abs(np.linalg.eigvals(transitions)).max(), by_word.T)
            yield total

    def _step(self, words: np.ndarray) -> float:
        weights = self._weights
        rows, positions = np.unique(words.ravel(), return_inverse=True)
        evidence = np.exp(weights["emissions"][rows])[positions].reshape(*words.shape, -1)
        value, found = gradients(np.exp(weights["start"]), np.exp(weights["transitions"]), evidence)
        ones = np.ones(words.size, self.dtype), (positions, np.arange(words.size))
        by_word = sparse.csr_matrix(ones) @ found.emissions.reshape(words.size, -1)
        for name, where, gradient in (
            ("start", ..., found.start),
            ("transitions", ..., found.transitions),
            ("emissions", rows, by_word),
        ):
            weights[f"{name}_squares"][where] += np.square(gradient)
            step = _RATE * gradient / np.sqrt(weights[f"{name}_squares"][where])
            weights[name][where] = np.clip(weights[name][where] + step, -_LIMIT, _LIMIT)
        return value

    def _state(self) -> dict[str, np.ndarray]:
        return super()._state() | {f"weights/{n}": array for n, array in self._weights.items()}
