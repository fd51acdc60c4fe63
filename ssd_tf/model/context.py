"""What a network may read beside words and characters: an encoder, DDN states, word pieces."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy

from ddn.representations.representation import Representation
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, ignore
from seqtag.text.sentence import Tokens
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.encoders.piece_vectors import PieceVectors
from ssd_tf.encoders.pretrained import PretrainedEncoder
from ssd_tf.inputs.batches import Extras

if TYPE_CHECKING:
    from ssd_tf.encoders.trainable import TrainableEncoder

_SAMPLE_SENTENCES = 300


class Context:
    """Any of those sources of features, or none, for a network in Keras or an exported one.

    Attributes:
        cache: The folder that frozen features are kept in, while there is one.
        report: Told of the encoder's progress.
    """

    def __init__(
        self,
        encoder: PretrainedEncoder | None = None,
        states: Representation | None = None,
        pieces: PieceVectors | None = None,
    ) -> None:
        self.encoder, self.states, self.pieces = encoder, states or Representation(), pieces
        self.cache: Path | None = None
        self.report: OnProgress = ignore

    @classmethod
    def from_files(cls, encoder: PretrainedEncoder | None, files: Mapping[str, bytes]) -> Context:
        """The `encoder`, and the states and the pieces that a model's `files` hold."""
        return cls(encoder, Representation.from_files(files), PieceVectors.from_files(files))

    def for_training(self) -> Context:
        """The same, for a network that must not change another's encoder."""
        if self.encoder is None:
            return self
        return Context(self.encoder.for_training(), self.states, self.pieces)

    @property
    def fixed_widths(self) -> dict[str, int]:
        """The extras that the network reads as they are, by name, and their widths.

        The states' features are their probabilities in context, and out of it.
        """
        widths = {
            "states": 2 * sum(model.n_states for model in self.states.states),
            "piece_vectors": self.pieces.width if self.pieces else 0,
        }
        return {name: width for name, width in widths.items() if width}

    def extras(self, sentences: Sequence[Tokens]) -> Extras:
        """A function from a batch's sentence numbers [B] and token numbers [B, T] to its extras."""
        tables, encoder = {}, self.encoder
        for model in self.states.states:
            tables["states"] = model._both_posteriors(sentences)
        if encoder and not encoder.variables:
            tables["vectors"] = np.concatenate(encoder.features(sentences, self.cache, self.report))
        lookup = self.pieces.lookup(sentences) if self.pieces else None

        def of_batch(rows: np.ndarray, tokens: np.ndarray) -> dict[str, Any]:
            found: dict[str, Any] = {name: table[tokens] for name, table in tables.items()}
            if lookup:
                found["piece_vectors"] = lookup(tokens)
            if encoder and encoder.variables:
                starts = range(0, tokens.size, tokens.shape[1])
                found["pieces"] = encoder.splitter([sentences[row] for row in rows], starts)
            return found

        return of_batch

    def moments(self, sentences: Sequence[Tokens]) -> dict[str, np.ndarray]:
        """The values that standardise the encoder's vectors. A few of its units dwarf the rest."""
        if self.encoder is None:
            return {}
        sample = sentences[:: 1 + len(sentences) // _SAMPLE_SENTENCES]
        rows = np.concatenate(self.encoder.features(sample, self.cache, ignore), dtype=np.float32)
        return {"context/mean": rows.mean(axis=0), "context/scale": 1 / (rows.std(axis=0) + 1e-3)}

    def files(self) -> dict[str, bytes]:
        """What a saved model stores of the states and the pieces."""
        return self.states.files() | (self.pieces.files() if self.pieces else {})

    def description(self) -> dict[str, Any] | None:
        """What a saved model records of its encoder."""
        return dict(self.encoder.record) if self.encoder else None


def open_encoder(
    config: NeuralConfig, wanted: str | Mapping[str, Any] | None, adapters: bytes | None = None
) -> TrainableEncoder | None:
    """The encoder of that name or folder, or the one that a `Context.description` records.

    A saved model gives its own `adapters`, so that it outlives a change to the primed weights.
    """
    if wanted is None:
        return None
    from ssd_tf.encoders import hub, primed
    from ssd_tf.encoders.adapters import among
    from ssd_tf.encoders.trainable import TrainableEncoder

    located = primed.locate(wanted) if isinstance(wanted, str) else hub.recorded(**wanted)
    if config.primed and not (adapters := adapters or primed.weights(located)):
        names = f"{primed.ENGLISH} and {primed.MULTILINGUAL}"
        raise UserError(f"Only {names} are primed, and {located.name} is not. Leave `primed` out.")
    own = among(safetensors.numpy.load(adapters)) if adapters else None
    return TrainableEncoder(located, config.encoder_layers, config.finetune_layers, own)
