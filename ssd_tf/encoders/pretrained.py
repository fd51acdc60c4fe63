"""A pretrained encoder as one vector for each word."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from seqtag.system import crew, threads
from seqtag.system.progress import OnProgress, Progress, ignore
from seqtag.text.sentence import Tokens
from ssd_tf.encoders.feature_cache import FeatureCache
from ssd_tf.encoders.word_pieces import Pieces, PieceSplitter


class PretrainedEncoder:
    """A word's vector is the mean of its pieces', as `dtype`. `run` gives those. [W, L, ..., width]

    Attributes:
        record: What a saved model records of it, which are the arguments of `hub.recorded`.
        variables: The weights that are trained, by their names in a saved model.
        cache_key: What tells its frozen features from another encoder's. None caches nothing.
    """

    def __init__(
        self,
        record: Mapping[str, Any],
        splitter: PieceSplitter,
        run: Callable[[Pieces], np.ndarray],
        cache_key: str | None = None,
        dtype: type = np.float16,
    ) -> None:
        self.record, self.splitter, self.cache_key = record, splitter, cache_key
        self._transformer, self._dtype = run, dtype
        self.variables: dict[str, Any] = {}

    def _prepare(self) -> None:
        """Does what must come before several threads run the transformer."""

    def for_training(self) -> PretrainedEncoder:
        """Itself if it is frozen. Else a new one, so that no other model's weights change."""
        return self

    @crew.turn()  # Runs that go side by side then find in the cache what one has computed.
    def features(
        self, sentences: Sequence[Tokens], cache: Path | None, report: OnProgress
    ) -> list[np.ndarray]:
        """Each sentence's vectors [tokens, ..., width], from the `cache` folder if it has them."""
        store = FeatureCache(cache, self.cache_key) if cache and self.cache_key else None
        distinct = list(dict.fromkeys(map(tuple, sentences)))
        stored = zip(distinct, store.get(distinct), strict=True) if store else ()
        found = {sentence: array for sentence, array in stored if array is not None}
        batches = list(self.splitter.batches(each for each in distinct if each not in found))
        if batches:
            self._prepare()
        # Each operation has one thread, so whole batches go side by side.
        for i, arrays in enumerate(threads.side_by_side(self._compute, batches)):
            found |= zip(batches[i], arrays, strict=True)
            if store:
                store.put(batches[i], arrays)
            crew.check()
            report(Progress("encoder", i + 1, len(batches)))
        return [found[tuple(sentence)] for sentence in sentences]

    def phrase_vectors(self, phrases: Sequence[Tokens], cache: Path | None = None) -> np.ndarray:
        """The mean of each phrase's pieces. [phrases, width]"""
        sizes = ([self.splitter.size([word]) - 2 for word in phrase] for phrase in phrases)
        each = zip(self.features(phrases, cache, ignore), sizes, strict=True)
        return np.array([np.average(words, 0, pieces) for words, pieces in each], np.float32)

    def _compute(self, sentences: Sequence[Tokens]) -> list[np.ndarray]:
        ends = np.cumsum(list(map(len, sentences)))
        pieces = self.splitter.end_to_end(sentences)
        padded, counts = self._transformer(pieces), np.bincount(pieces.owners)
        vectors, firsts = padded.reshape(-1, *padded.shape[2:]), np.cumsum(counts) - counts
        sums = vectors[pieces.places[firsts]]
        for i in range(1, counts.max()):  # In order, so that it rounds as TensorFlow's mean does.
            sums[counts > i] += vectors[pieces.places[firsts[counts > i] + i]]
        means = (sums.T / counts.astype(np.float32)).T
        return np.split(means.astype(self._dtype), ends[:-1])
