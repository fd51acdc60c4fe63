"""A pretrained encoder as one vector for each word."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import tensorflow as tf

from seqtag.system import threads
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, Progress
from seqtag.text.sentence import Tokens
from ssd_tf.encoders import encoder_files, tokenizer, transformer
from ssd_tf.encoders.feature_cache import FeatureCache
from ssd_tf.encoders.hub import Located
from ssd_tf.encoders.word_pieces import Pieces, PieceSplitter
from ssd_tf.ops import forks
from ssd_tf.ops.stack import Function

PIECES_SPEC = Pieces(*(tf.TensorSpec([None] * rank, tf.int32) for rank in (2, 1, 1, 1)))


class PretrainedEncoder:
    """A word's vector is the mean over its pieces, and over the top three fifths of the blocks run.

    Args:
        depth: How many blocks to run; 0 is five sixths of them. The last ones serve the
            task of pretraining, and tell less of entities.
        tuned: How many of those, from the top, are trained.

    Attributes:
        variables: The weights that are trained, by their names in a saved model.
        cache_key: What tells its frozen features from another encoder's.
    """

    def __init__(self, located: Located, depth: int, tuned: int) -> None:
        forks.refuse_if_forked()
        self.located, self._sizes = located, encoder_files.read_sizes(located.folder)
        self.width, self.depth = self._sizes.width, self._sizes.blocks(depth)
        for name, value, most in (
            ("encoder_layers", self.depth, self._sizes.depth),
            ("finetune_layers", tuned, self.depth),
        ):
            if value > most:
                raise UserError(f"`{name}` is {value}, but {located.name} has {most} to use.")
        self.cache_key = f"{located.digest[:16]}-{self.depth}"
        self.splitter = PieceSplitter(tokenizer.load(located.folder), self._sizes.positions)
        self._tuned = tuple(f"{i}/" for i in range(self.depth - tuned, self.depth))
        self._frozen = Function(self.__call__, [PIECES_SPEC, tf.TensorSpec([], tf.int32)])
        self._weights: dict[str, tf.Variable] = {}
        if tuned:
            self._load()
        self.variables = {f"pretrained/{n}": v for n, v in self._weights.items() if v.trainable}

    def for_training(self) -> PretrainedEncoder:
        """Itself if it is frozen. Else a new one, so that no other model's weights change."""
        return (
            PretrainedEncoder(self.located, self.depth, len(self._tuned)) if self._tuned else self
        )

    def _load(self) -> None:
        """A run whose features are all cached never needs this."""
        if not self._weights:
            arrays = encoder_files.read_weights(self.located.folder, self._sizes, self.depth)
            for name in list(arrays):
                trainable = name.startswith(self._tuned)
                self._weights[name] = tf.Variable(arrays.pop(name), trainable=trainable)

    def __call__(self, pieces: Pieces, words: tf.Tensor) -> tf.Tensor:
        """The vectors [words, width]. A word that owns no piece gets zeros."""
        states = transformer.hidden_states(
            self._weights, self._sizes, self.depth, pieces.ids, pieces.lengths
        )
        first, *rest = states[2 * self.depth // 5 + 1 :]
        mean = tf.gather(sum(rest, first), pieces.places) / (1 + len(rest))
        return tf.math.unsorted_segment_mean(mean, pieces.owners, words)

    def features(
        self, sentences: Sequence[Tokens], cache: Path | None, report: OnProgress
    ) -> list[np.ndarray]:
        """Each sentence's vectors in half precision, from the `cache` folder if it has them."""
        store = cache and FeatureCache(cache, self.cache_key)
        distinct = list(dict.fromkeys(map(tuple, sentences)))
        stored = zip(distinct, store.get(distinct), strict=True) if store else ()
        found = {sentence: array for sentence, array in stored if array is not None}
        batches = list(self.splitter.batches(each for each in distinct if each not in found))
        if batches:
            self._load()
            self._frozen.get_concrete_function()
        # Each operation has one thread, so whole batches go side by side.
        pool = ThreadPoolExecutor(threads.useful_threads())
        try:
            for i, arrays in enumerate(pool.map(self._compute, batches)):
                found |= zip(batches[i], arrays, strict=True)
                if store:
                    store.put(batches[i], arrays)
                report(Progress("encoder", i + 1, len(batches)))
        finally:
            pool.shutdown(cancel_futures=True)
        return [found[tuple(sentence)] for sentence in sentences]

    def _compute(self, sentences: Sequence[Tokens]) -> list[np.ndarray]:
        ends = np.cumsum(list(map(len, sentences)), dtype=np.int32)
        vectors = self._frozen(self.splitter(sentences, [0, *ends[:-1]]), ends[-1])
        return np.split(vectors.numpy().astype(np.float16), ends[:-1])
