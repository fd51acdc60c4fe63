"""A CRF over words and their spelling, whose scores are averaged with a network's.

A network that has only a few sentences to learn from is no better than this, and errs elsewhere.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from itertools import chain, count

import numpy as np
import safetensors.numpy

from ddn.representations import features
from seqtag.tagging.decoding import CRFScores
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, Tokens, tags_of

_NAMES, _WEIGHTS = "word_crf.json", "word_crf.safetensors"
_BOLDNESS = 1.0  # Taken from the score of O. With few labels, both models find too few entities.


class WordCRF:
    """The `weights` [features, K] of the features of these `names`, and the `transitions`."""

    def __init__(self, names: Sequence[str], weights: np.ndarray, transitions: np.ndarray) -> None:
        self._rows = dict(zip(names, count()))
        self._weights, self._transitions = weights, transitions

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], tags: Sequence[str]) -> WordCRF:
        """Trains as the method `crf` does by default."""
        from ddn.config import FeatureConfig
        from ddn.tagger.crfsuite import LinearCRF

        config = FeatureConfig()
        examples = zip((_features(s.tokens) for s in sentences), tags_of(sentences), strict=True)
        crf = LinearCRF.fit(examples, tags, config.crf_l2, config.crf_iterations, lambda _: None)
        weights = crf.weights.copy()
        if schemes.are_span_tags(tags):
            weights[crf.names.index("bias"), tags.index("O")] -= 2 * _BOLDNESS
        return cls(crf.names, weights, crf.transitions.astype(np.float32))

    def averaged(self, scores: CRFScores, tokens: Tokens) -> CRFScores:
        """The mean of its own scores and a network's."""
        rows = [[self._rows[x] for x in each if x in self._rows] for each in _features(tokens)]
        sizes = np.fromiter(map(len, rows), int)  # None is 0, since every token has the bias.
        own = np.add.reduceat(self._weights[list(chain(*rows))], np.cumsum(sizes) - sizes)
        return CRFScores((scores.emissions + own) / 2, (scores.transitions + self._transitions) / 2)

    def files(self) -> dict[str, bytes]:
        """What a model stores of it."""
        arrays = {"weights": self._weights, "transitions": self._transitions}
        return {
            _NAMES: json.dumps(list(self._rows)).encode(),
            _WEIGHTS: safetensors.numpy.save(arrays),
        }

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> WordCRF | None:
        """The one that a model has stored, if any."""
        if _NAMES not in files:
            return None
        return cls(json.loads(files[_NAMES]), **safetensors.numpy.load(files[_WEIGHTS]))


def _features(tokens: Tokens) -> features.Features:
    return features.ordinary(tokens, rich=True)
