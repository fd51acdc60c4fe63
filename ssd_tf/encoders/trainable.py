"""A pretrained encoder in TensorFlow, whose top blocks a network may train."""

from __future__ import annotations

import weakref
from collections.abc import Mapping

import numpy as np
import tensorflow as tf

from seqtag.system.checkpoint import fingerprint
from seqtag.system.errors import UserError
from ssd_tf.encoders import adapters, encoder_files, hub, tokenizer, transformer
from ssd_tf.encoders.hub import Located
from ssd_tf.encoders.pretrained import PretrainedEncoder
from ssd_tf.encoders.word_pieces import Pieces, PieceSplitter
from ssd_tf.ops import forks
from ssd_tf.ops.stack import Function

PIECES_SPEC = Pieces(*(tf.TensorSpec([None] * rank, tf.int32) for rank in (2, 1, 1, 1)))

# No training changes the table of pieces, which can be most of an encoder. So copies share it.
_TABLES = weakref.WeakValueDictionary[str, tf.Variable]()


class TrainableEncoder(PretrainedEncoder):
    """The encoder whose files are `located`.

    Args:
        depth: How many blocks to run; 0 is five sixths of them. The last ones serve the
            task of pretraining, and tell less of entities.
        tuned: How many of those, from the top, are trained.
        adapted: Adapters, which are merged into its weights.
    """

    cache_key: str

    def __init__(
        self,
        located: Located,
        depth: int,
        tuned: int,
        adapted: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        forks.refuse_if_forked()
        self.located, self.sizes = located, encoder_files.read_sizes(located.folder)
        self.width, self.depth = self.sizes.width, self.sizes.blocks(depth)
        for name, value, most in (
            ("encoder_layers", self.depth, self.sizes.depth),
            ("finetune_layers", tuned, self.depth),
        ):
            if value > most:
                raise UserError(f"`{name}` is {value}, but {located.name} has {most} to use.")
        splitter = PieceSplitter(tokenizer.load(located.folder), self.sizes.positions)
        self.adapters, key = dict(adapted or {}), f"{located.digest[:16]}-{self.depth}"
        key += f"-{fingerprint(self.adapters.values())[:16]}" if adapted else ""
        super().__init__(hub.record(located), splitter, self._run, key)
        self._tuned = tuple(f"{i}/" for i in range(self.depth - tuned, self.depth))
        self._frozen = Function(self.piece_vectors, PIECES_SPEC[:2])
        self._weights: dict[str, tf.Variable] = {}
        if tuned:
            self.load()
        self.variables = {f"pretrained/{n}": v for n, v in self._weights.items() if v.trainable}

    def for_training(self) -> TrainableEncoder:
        if not self._tuned:
            return self
        return TrainableEncoder(self.located, self.depth, len(self._tuned), self.adapters)

    def load(self) -> None:
        """Reads the weights, once. A run whose features are all cached never needs them."""
        if not self._weights:
            arrays = encoder_files.read_weights(self.located.folder, self.sizes, self.depth)
            arrays = adapters.merged(arrays, self.adapters)
            table, key = arrays.pop("pieces"), self.located.digest
            if (shared := _TABLES.get(key)) is None:
                shared = _TABLES[key] = tf.Variable(table, trainable=False)
            self._weights["pieces"] = shared
            del table
            for name in list(arrays):
                trainable = name.startswith(self._tuned)
                self._weights[name] = tf.Variable(arrays.pop(name), trainable=trainable)

    @property
    def weights(self) -> transformer.Weights:
        """Its variables by name."""
        self.load()
        return self._weights

    def piece_vectors(self, ids: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """The vectors [W, L, width] of windows [W, L]. The weights must be loaded."""
        return transformer.piece_vectors(self._weights, self.sizes, self.depth, ids, lengths)

    def word_vectors(
        self, pieces: Pieces, words: tf.Tensor, changed: transformer.Weights | None = None
    ) -> tf.Tensor:
        """The vectors [words, width], with gradients. A word that owns no piece gets zeros.

        Any `changed` weights, such as adapters that are learning, join its own or replace them.
        """
        weights = {**self._weights, **(changed or {})}
        vectors = transformer.piece_vectors(weights, self.sizes, self.depth, *pieces[:2])
        flat = tf.reshape(vectors, [-1, self.width])
        return tf.math.unsorted_segment_mean(tf.gather(flat, pieces.places), pieces.owners, words)

    def _prepare(self) -> None:
        self.load()
        self._frozen.get_concrete_function()

    def _run(self, pieces: Pieces) -> np.ndarray:
        return self._frozen(pieces.ids, pieces.lengths).numpy()
