"""A span model in TensorFlow as a tagger, and as a model folder."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import safetensors.numpy
import tensorflow as tf

from seqtag.system.checkpoint import fingerprint
from seqtag.tagging.model_folder import Stored
from seqtag.text.sentence import Tokens
from ssd_tf.config.spans import SPANS_KIND
from ssd_tf.encoders import adapters, hub
from ssd_tf.encoders.trainable import TrainableEncoder
from ssd_tf.inputs.candidates import Candidates
from ssd_tf.model.span_decoding import Scored
from ssd_tf.model.span_head import CANDIDATES_SPEC, SpanHead
from ssd_tf.model.span_tagger import Reading, SpanTagger, Types, read_shared
from ssd_tf.ops import forks
from ssd_tf.ops.stack import Function

WEIGHTS = "weights.safetensors"

# The folds of a run, and models with the same adapters, share one copy of a large encoder.
_OPEN = weakref.WeakValueDictionary[str, TrainableEncoder]()


class KerasSpanTagger(SpanTagger):
    """Holds all of its own `weights`, so it does not depend on the primed ones that ship.

    Args:
        located: The encoder's files.
        weights: Those of the span layers and of any adapters.
    """

    encoder: TrainableEncoder

    def __init__(
        self,
        located: hub.Located,
        weights: Mapping[str, np.ndarray],
        types: dict[str, Types],
        reading: Reading,
        known_words: Iterable[str] = (),
    ) -> None:
        super().__init__(adapted(located, weights), types, reading, known_words)
        self.weights, self.head = dict(weights), SpanHead.of(weights)
        words, vectors = (tf.TensorSpec([None, n]) for n in (self.head.width, self.head.size))
        self._scores = Function(self.head.scores, [words, CANDIDATES_SPEC, vectors])

    def _of_windows(self, windows: Sequence[Tokens], domain: str) -> list[Scored]:
        forks.refuse_if_forked()
        self._scores.get_concrete_function()  # Before several threads ask for it.
        return super()._of_windows(windows, domain)

    def _score(self, words: np.ndarray, candidates: Candidates, types: np.ndarray) -> np.ndarray:
        return np.asarray(self._scores(words, candidates, types))

    def _type_vectors(self, names: np.ndarray) -> np.ndarray:
        return np.array(self.head.types(tf.constant(names)))

    def _contents(self) -> Stored:
        return self._shared(SPANS_KIND, {WEIGHTS: safetensors.numpy.save(self.weights)})

    @classmethod
    def _from_contents(cls, stored: Stored) -> KerasSpanTagger:
        shared, weights = read_shared(stored), safetensors.numpy.load(stored.files[WEIGHTS])
        return cls(hub.recorded(**stored.description["encoder"]), weights, *shared)


def adapted(located: hub.Located, weights: Mapping[str, np.ndarray]) -> TrainableEncoder:
    """The encoder with the adapters among `weights`, up to the last block that has them."""
    own = adapters.among(weights)
    key = fingerprint([list(map(str, located)), *own.values()])
    return _OPEN.get(key) or _OPEN.setdefault(
        key, TrainableEncoder(located, adapters.depth(own), 0, own)
    )
