"""What an exported network reads beside words and characters: an encoder, states, word pieces."""

from __future__ import annotations

import importlib.util
import json
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from ddn.em import inference
from ddn.em.blocks import by_sentence, make_blocks
from ddn.em.lexicon import Lexicon
from seqtag.system.errors import UserError
from seqtag.text.sentence import Tokens
from ssd_tf.encoders import tokenizer
from ssd_tf.encoders.hub import TOKENIZER
from ssd_tf.encoders.piece_vectors import PieceVectors
from ssd_tf.encoders.word_pieces import PieceSplitter
from ssd_tf.inputs.batches import Extras
from ssd_tf.onnx.runtime.session import Session, side_by_side


class Encoder:
    """A pretrained encoder. If it was `tuned`, each member of an ensemble has its own vectors."""

    def __init__(self, session: Session, definition: bytes, positions: int, tuned: bool) -> None:
        if importlib.util.find_spec("tokenizers") is None:
            raise UserError("This model needs tokenizers. Install ssd-tf with its export extra.")
        parsed = tokenizer.parse(definition.decode(), f"The model's {TOKENIZER}")
        self._splitter, self._session = PieceSplitter(parsed, positions), session
        self._dtype = np.float32 if tuned else np.float16  # As in training.

    def __call__(self, sentences: Sequence[Tokens]) -> np.ndarray:
        """Every token's vectors. [tokens, encoders, width]"""
        return np.concatenate(self.by_sentence(sentences))

    def by_sentence(self, sentences: Sequence[Tokens]) -> list[np.ndarray]:
        """The same, with an array for each sentence."""
        batches = list(self._splitter.batches(dict.fromkeys(map(tuple, sentences))))
        found = {
            sentence: vectors
            for batch, arrays in zip(batches, side_by_side(self._compute, batches), strict=True)
            for sentence, vectors in zip(batch, arrays, strict=True)
        }
        return [found[tuple(sentence)] for sentence in sentences]

    def _compute(self, sentences: Sequence[Tokens]) -> list[np.ndarray]:
        ends = np.cumsum(list(map(len, sentences)))
        pieces = self._splitter(sentences, [0, *ends[:-1]])
        [padded] = self._session(pieces._asdict())
        vectors = padded.reshape(-1, *padded.shape[2:])[pieces.places]
        counts = np.bincount(pieces.owners)
        sums = np.add.reduceat(vectors, np.cumsum(counts) - counts)
        means = sums / counts.astype(np.float32)[:, None, None]
        return np.split(means.astype(self._dtype), ends[:-1])


class States:
    """The probabilities of a DDN's states, as `ddn.HMM` gives them, but without scikit-learn."""

    def __init__(self, lexicon: Lexicon, arrays: Mapping[str, np.ndarray]) -> None:
        start, transitions, emissions = (arrays[n] for n in ("start", "transitions", "emissions"))
        self._lexicon, self.width = lexicon, 2 * len(start)
        self._chain = start.astype(np.float32), transitions.astype(np.float32)
        self._by_word = (emissions / emissions.max(axis=0)).T.astype(np.float32, order="C")
        self._prior = start @ np.linalg.matrix_power(transitions, 64)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> States | None:
        """Those that a model has stored, if any."""
        if "states.json" not in files:
            return None
        arrays = safetensors.numpy.load(files["states.safetensors"])
        return cls(Lexicon(**json.loads(files["states.json"])), arrays)

    def __call__(self, sentences: Sequence[Tokens]) -> np.ndarray:
        """Every token's probabilities in its sentence, and then for its word alone."""
        words = self._lexicon.encode(sentences)
        blocks = make_blocks(words)
        found = (inference.forward_backward(*self._chain, self._by_word[b.words]) for b in blocks)
        within = by_sentence(blocks, (each.states for each in found), len(words), np.empty(0))
        joint = self._by_word[np.concatenate(words)] * self._prior
        alone = joint / joint.sum(axis=1, keepdims=True)
        return np.hstack([np.concatenate(within), alone], dtype=np.float32)


class Context(NamedTuple):
    """Any of the sources of features, or none. Each has the name of the input that it fills."""

    vectors: Encoder | None
    states: States | None
    piece_vectors: PieceVectors | None

    def extras(self, sentences: Sequence[Tokens]) -> Extras:
        """A function from a batch's sentence numbers [B] and token numbers [B, T] to its extras."""
        whole = {"vectors": self.vectors, "states": self.states}
        lookups: dict[str, Callable[[np.ndarray], np.ndarray]] = {
            name: source(sentences).__getitem__ for name, source in whole.items() if source
        }
        if self.piece_vectors:
            lookups["piece_vectors"] = self.piece_vectors.lookup(sentences)
        return lambda _, tokens: {
            name: lookup(tokens).astype(np.float32, copy=False) for name, lookup in lookups.items()
        }
