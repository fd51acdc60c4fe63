"""The features of `scl` (Blitzer et al., 2006) and `aso` (Ando and Zhang, 2005).

A token is described by three words: its own, and one on each side. Each pivot word, in each of
those positions, gets a linear predictor that reads the other two. Words that the predictors weigh
alike behave alike, so the top singular vectors of their weights are features that cross domains.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ddn.config import FeatureConfig
from ddn.em.lexicon import Lexicon
from seqtag.system.errors import UserError
from seqtag.system.kernels import kernel
from seqtag.system.progress import OnProgress, Progress
from seqtag.text.sentence import Tokens

_PRIOR_TOKENS = 5.0  # Shrinks a rare word's weights, as an L2 penalty would.


class Projection(NamedTuple):
    """The papers' θ: a `table` [3, words + 1, dimensions], whose last word is a sentence's edge."""

    lexicon: Lexicon
    table: np.ndarray

    def __call__(self, sentences: Sequence[Tokens]) -> list[np.ndarray]:
        """Each sentence's projected features. [tokens, dimensions]"""
        values = _project(self.table, _windows(self.lexicon, sentences))
        return np.split(values, np.cumsum(list(map(len, sentences)))[:-1])

    def restricted(self, words: Container[str]) -> Projection:
        """The same, but with every word that is not among `words` taken for a rare one."""
        lexicon = self.lexicon.restricted(words)
        kept = [*self.lexicon.encode([lexicon.words])[0], -1]
        return Projection(lexicon, np.ascontiguousarray(self.table[:, kept]))  # As it is stored.


def fit(
    domains: Sequence[Sequence[Tokens]], config: FeatureConfig, seed: int, report: OnProgress
) -> Projection:
    """Learns from the text of `domains`, with pivots that are frequent in each of them."""
    lexicon = Lexicon.of(chain(*domains), config.min_count, config.word_classes)
    parts, size = [_windows(lexicon, text) for text in domains], len(lexicon) + 1
    pivots = choose_pivots([np.bincount(part[:, 1], minlength=size) for part in parts], config)
    columns = np.full(size, -1)
    columns[pivots] = np.arange(len(pivots))
    windows = np.random.default_rng(seed).permutation(np.concatenate(parts))
    blocks = []
    for position in range(3):
        report(Progress("pivot predictors", position, 3))
        others = [i for i in range(3) if i != position]
        inputs, answers = windows[:, others] + [0, size], columns[windows[:, position]]
        weights = predictors(inputs, answers, 2 * size, len(pivots))
        # Both papers keep the positive weights alone.
        kept = sparse.csr_matrix(np.maximum(weights, 0, out=weights))
        rows = [kept[:size], kept[size:]]
        rows.insert(position, sparse.csr_matrix((size, len(pivots)), dtype=np.float32))
        blocks.append(sparse.vstack(rows))
    report(Progress("pivot predictors", 3, 3))
    table = _singular_vectors(sparse.hstack(blocks, "csr"), config.dimensions, seed)
    typical = np.linalg.norm(_project(table, windows[:100_000]), axis=1).mean()
    return Projection(lexicon, table * np.float32(config.projection_scale / max(typical, 1e-9)))


def _singular_vectors(weights: sparse.csr_matrix, dimensions: int, seed: int) -> np.ndarray:
    """One SVD for each position's rows, as both papers do. Each neighbour gets a fifth."""
    from sklearn.utils.extmath import randomized_svd

    size, side = weights.shape[0] // 3, dimensions // 5
    table = np.zeros((3, size, dimensions), np.float32)
    edges = 0, side, dimensions - side, dimensions
    for position, (first, end) in enumerate(pairwise(edges)):
        if end > first:
            rows = weights[position * size : (position + 1) * size]
            vectors = randomized_svd(rows, end - first, random_state=seed)[0]
            table[position, :, first : first + vectors.shape[1]] = vectors
    return table


def choose_pivots(counts: Sequence[np.ndarray], config: FeatureConfig) -> np.ndarray:
    """The word ids whose least share of a domain is largest, given each domain's counts."""
    shares = np.min([each / max(each.sum(), 1) for each in counts], axis=0)
    pivots = np.argsort(-shares, kind="stable")[: min(config.pivots, np.count_nonzero(shares))]
    if not len(pivots):
        raise UserError("The source and the unlabelled text share no word, so there is no pivot.")
    return pivots


@kernel(fastmath=True)
def predictors(inputs: np.ndarray, answers: np.ndarray, features: int, pivots: int) -> np.ndarray:
    """One pass of SGD on the modified Huber loss, for all pivots at once. [features, pivots]

    Token n has the two features `inputs[n]`, and is the pivot `answers[n]`, or none if that is -1.
    """
    weights, seen = np.zeros((features, pivots), np.float32), np.full(features, _PRIOR_TOKENS)
    errors = np.empty(pivots, np.float32)
    zero, two = np.float32(0), np.float32(2)
    for n in range(len(inputs)):
        first, second = np.uint64(inputs[n, 0]), np.uint64(inputs[n, 1])
        # With the bias fixed at -1, no weights at all is just on the margin of "not the pivot".
        for k in range(pivots):
            errors[k] = -min(max(weights[first, k] + weights[second, k], zero), two)
        own = answers[n]
        if own >= 0:
            errors[own] = min(max(two - weights[first, own] - weights[second, own], zero), two)
        for row in (first, second):
            seen[row] += 1
            rate = np.float32(1 / seen[row])
            for k in range(pivots):
                weights[row, k] += rate * errors[k]
    return weights


def _windows(lexicon: Lexicon, sentences: Sequence[Tokens]) -> np.ndarray:
    """The ids of each token's left, own and right words. [tokens, 3]"""
    edge = [len(lexicon)]
    ids = np.fromiter(chain(edge, *(words + edge for words in lexicon.encode(sentences))), np.int32)
    return ids[np.flatnonzero(ids != edge[0])[:, None] + [-1, 0, 1]]


def _project(table: np.ndarray, windows: np.ndarray) -> np.ndarray:
    return table[0, windows[:, 0]] + table[1, windows[:, 1]] + table[2, windows[:, 2]]
