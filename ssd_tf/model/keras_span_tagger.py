"""A saved span model that TensorFlow runs, in float32."""

from __future__ import annotations

import weakref
from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from seqtag.system.checkpoint import fingerprint
from seqtag.text.sentence import Tokens
from ssd_tf.encoders import adapters, hub
from ssd_tf.encoders.trainable import TrainableEncoder
from ssd_tf.inputs.candidates import Candidates
from ssd_tf.model.saved_span_tagger import SavedSpanTagger
from ssd_tf.model.span_decoding import Scored
from ssd_tf.model.span_head import CANDIDATES_SPEC, SpanHead
from ssd_tf.ops import forks
from ssd_tf.ops.stack import Function

# The folds of a run, and models with the same adapters, share one copy of a large encoder.
_OPEN = weakref.WeakValueDictionary[str, TrainableEncoder]()


class KerasSpanTagger(SavedSpanTagger):
    """It uses a GPU if there is one, and any encoder."""

    encoder: TrainableEncoder

    def _open(self) -> TrainableEncoder:
        encoder, self.head = adapted(self.base, self.weights), SpanHead.of(self.weights)
        words, vectors = (tf.TensorSpec([None, n]) for n in (self.head.width, self.head.size))
        self._scores = Function(self.head.scores, [words, CANDIDATES_SPEC, vectors])
        return encoder

    def _of_windows(
        self, windows: Sequence[Tokens], follows: Sequence[bool], domain: str
    ) -> list[Scored]:
        forks.refuse_if_forked()
        self._scores.get_concrete_function()  # Before several threads ask for it.
        return super()._of_windows(windows, follows, domain)

    def _score(self, words: np.ndarray, candidates: Candidates, types: np.ndarray) -> np.ndarray:
        return np.asarray(self._scores(words, candidates, types))

    def _type_vectors(self, names: np.ndarray) -> np.ndarray:
        return np.array(self.head.types(tf.constant(names)))


def adapted(base: hub.Encoder, weights: Mapping[str, np.ndarray]) -> TrainableEncoder:
    """The encoder with the adapters among `weights`, up to the last block that has them."""
    located, own = hub.found(base), adapters.among(weights)
    key = fingerprint([list(map(str, located)), *own.values()])
    return _OPEN.get(key) or _OPEN.setdefault(
        key, TrainableEncoder(located, adapters.depth(own), 0, own)
    )
