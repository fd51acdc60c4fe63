"""A second opinion on the type of each entity that a network finds, from the entity as a whole."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqtag.evaluation.outcomes import Tags
from seqtag.tagging.decoding import CRFScores, best_path
from seqtag.text import schemes

_INVERSE_L2 = 100.0
_VOTES = 2.0  # Its weight beside the network's, when the types are wholly new.


class SpanTyper(NamedTuple):
    """A logistic regression on the mean of an entity's encoder vectors. Every field is an array.

    Attributes:
        centre, scale: What standardises a mean vector, which is then given unit length. [width]
        kernel, bias: The weights, already multiplied by its share of the vote. [width, types]
        tags: The ids of each type's B and I tags. [2, types]
    """

    centre: np.ndarray
    scale: np.ndarray
    kernel: np.ndarray
    bias: np.ndarray
    tags: np.ndarray

    @classmethod
    def fit(
        cls, vectors: Sequence[np.ndarray], gold: Tags, tag_set: Sequence[str], novelty: float
    ) -> SpanTyper | None:
        """Learns from each sentence's `vectors` [T, width]. None if there is no choice of type.

        The types are weighted equally, since a small sample says little of how common each is.
        """
        from sklearn.linear_model import LogisticRegression

        found = [(x, s) for x, tags in zip(vectors, gold, strict=True) for s in schemes.spans(tags)]
        labels = [span.label for _, span in found]
        if not 1 < len(set(labels)) <= len(labels) / 2:
            return None
        pooled = np.stack([_pooled(x, span) for x, span in found])
        centre = pooled.mean(axis=0)
        scale = 1 / (np.concatenate(vectors, dtype=np.float32).std(axis=0) + 1e-3)
        model = LogisticRegression(C=_INVERSE_L2, class_weight="balanced", max_iter=1000)
        model.fit(_unit((pooled - centre) * scale), labels)
        weights = _VOTES * novelty * np.vstack([model.coef_.T, model.intercept_])
        if len(model.classes_) == 2:  # scikit-learn then gives the second type's odds alone.
            weights = np.hstack([np.zeros_like(weights), weights])
        weights = np.ascontiguousarray(weights, np.float32)
        ids = [[tag_set.index(f"{prefix}-{label}") for label in model.classes_] for prefix in "BI"]
        return cls(centre, scale, weights[:-1], weights[-1], np.array(ids))

    def rescored(self, scores: CRFScores, vectors: np.ndarray, tag_set: Sequence[str]) -> CRFScores:
        """The same scores, but with each best span's type judged by both models.

        The best type keeps the best score at each token, so that the boundaries stay as they were.
        """
        emissions, (begin, inside) = scores.emissions.copy(), self.tags
        for span in schemes.spans([tag_set[k] for k in best_path(*scores)]):
            first, rest = emissions[span.start], emissions[span.start + 1 : span.end]
            votes = (first[begin] + rest[:, inside].sum(axis=0)) / (span.end - span.start)
            votes += _unit((_pooled(vectors, span) - self.centre) * self.scale) @ self.kernel
            votes += self.bias
            first[begin] = first[begin].max() + votes - votes.max()
            rest[:, inside] = rest[:, inside].max(axis=1, keepdims=True)
        return CRFScores(emissions, scores.transitions)


def _pooled(vectors: np.ndarray, span: schemes.Span) -> np.ndarray:
    return vectors[span.start : span.end].mean(axis=0, dtype=np.float32)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
