"""What a span model remembers of each type, so that it can learn more and not forget.

It keeps no text and no sentence's vectors: only the mean and the spread, over a type's entities,
of the vectors of their first and last words and of those words' outer neighbours. Entities of one
word are remembered apart from longer ones.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import tensorflow as tf

from ssd_tf.inputs.candidates import Candidates, Example
from ssd_tf.model.span_head import SpanHead, span_loss

_PLACES, _COPIES = 4, 2  # Words that are remembered, and entities of a type that a step imagines.
_HOLD, _TEMPERATURE = 3.0, 2.0  # The weight of an anchor, and how it softens the scores.


def remembered(examples: Sequence[Example], vectors: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """Each type's means and deviations [2, 4, width], by their names among a model's weights."""
    seen = defaultdict(list)
    for example, words in zip(examples, vectors, strict=True):
        for label, start, end in example.spans:
            width = min(end - start, 2)
            places = [start - 1, start, end - 1, end] if width == 2 else range(start - 1, start + 3)
            seen[_name(label, width)].append(words.take(places, 0, mode="clip").astype(np.float32))
    return {name: np.array([np.mean(x, 0), np.std(x, 0)], np.float16) for name, x in seen.items()}


class Anchor:
    """Holds some types' scores near those that they started with (Li and Hoiem, 2016).

    Args:
        weights, types: Those of the start.
        rows: The types that nothing new teaches.
    """

    def __init__(
        self, weights: Mapping[str, np.ndarray], types: np.ndarray, rows: Sequence[int]
    ) -> None:
        self._head = SpanHead.of(weights) if rows else None
        self._types, self._rows = types[list(rows)], list(rows)

    def loss(
        self, scores: tf.Tensor, words: tf.Tensor, spans: Candidates, kept: tf.Tensor | None = None
    ) -> tf.Tensor | float:
        """How far `scores` have moved. The other arguments are those that gave them."""
        if self._head is None:
            return 0.0
        first = self._head.scores(tf.stop_gradient(words), spans, self._types, kept)
        before, now = (
            tf.nn.log_softmax(tf.pad(each, [[0, 0], [1, 0]]) / _TEMPERATURE)
            for each in (first, tf.gather(scores, self._rows, axis=1))
        )
        return _HOLD * _TEMPERATURE**2 * tf.reduce_sum(tf.exp(before) * (before - now))


class Rehearsal:
    """Imagined entities of the types that `weights` remember, among those that have `rows`."""

    def __init__(
        self, weights: Mapping[str, np.ndarray], rows: Mapping[str, int], anchor: Anchor
    ) -> None:
        known = [each for each in product(rows, (1, 2)) if _name(*each) in weights] * _COPIES
        self._moments = np.array([weights[_name(*each)] for each in known], np.float32)
        self._gold = np.array([rows[label] for label, _ in known], np.int32)
        self._widths = np.array([width for _, width in known], np.int32)
        self._rows, self._anchor = list(rows.values()), anchor

    def loss(self, head: SpanHead, types: tf.Tensor, seed: tf.Tensor) -> tf.Tensor | float:
        """The summed loss of a new draw of them."""
        if not len(self._gold):
            return 0.0
        mean, deviation = (self._moments[:, i].reshape(-1, head.width) for i in range(2))
        words = mean + deviation * tf.random.stateless_normal(mean.shape, seed)
        first = np.arange(1, len(mean), _PLACES, np.int32)
        follows = np.sign(np.arange(len(mean)) % _PLACES).astype(np.float32)
        spans = Candidates(first, first + self._widths - 1, follows)
        scores = head.scores(words, spans, types)
        asked = np.isin(np.arange(types.shape[0]), self._rows)
        return span_loss(scores, asked, self._gold) + self._anchor.loss(scores, words, spans)


def _name(label: str, width: int) -> str:
    return f"memory/{width}/{json.dumps(label)}"
