"""An exported model as a tagger."""

from __future__ import annotations

import functools
import importlib.util

import numpy as np
import safetensors.numpy

from seqtag.system.errors import UserError
from seqtag.tagging.model_folder import Stored
from ssd_tf.encoders import tokenizer
from ssd_tf.encoders.hub import TOKENIZER
from ssd_tf.encoders.pretrained import PretrainedEncoder
from ssd_tf.encoders.word_pieces import Pieces, PieceSplitter
from ssd_tf.inputs.batches import Batch
from ssd_tf.model.context import Context
from ssd_tf.model.network_tagger import NetworkTagger, read_typer, read_words
from ssd_tf.onnx import layout
from ssd_tf.onnx.runtime.session import Session


class ExportedTagger(NetworkTagger):
    """Tags through ONNX Runtime, with what `ssd_tf.onnx.export.model` has stored."""

    def __init__(self, stored: Stored) -> None:
        description, files, details = stored.description, stored.files, stored.description["export"]
        if details["version"] > layout.VERSION:
            raise UserError(
                f"The model was exported in format version {details['version']}, newer than the "
                f"{layout.VERSION} that this release reads. Upgrade ssd-tf."
            )
        self._tensors, config = safetensors.numpy.load(files[layout.TENSORS]), description["config"]
        own = {n: data for n, data in files.items() if n.endswith(".onnx") or n == TOKENIZER}
        self._rest = stored._replace(files=own)

        def session(name: str) -> Session:
            return Session(name, files[name], self._tensors)

        encoder = None
        if recorded := description["encoder"]:
            splitter = _splitter(files[TOKENIZER], details["positions"])
            tuned = config["finetune_layers"] > 0
            run = functools.partial(piece_vectors, session(layout.ENCODER), tuned)
            dtype = np.float32 if tuned else np.float16  # As in training.
            encoder = PretrainedEncoder(recorded, splitter, run, dtype=dtype)
        vocabulary, known_words = read_words(files)
        inputs = vocabulary, config["char_width"], Context.from_files(encoder, files)
        super().__init__(description["method"], description["tag_sets"], known_words, *inputs)
        self._networks = {d: session(layout.network_file(d)) for d in self.tag_sets}
        self.typer = read_typer(files)

    def _run(self, batch: Batch, domain: str) -> list[np.ndarray]:
        sizes = np.bincount(batch.owners)
        within = np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)
        letters = (np.cumsum(sizes) - sizes)[:, None] + within
        inputs = batch._asdict() | batch.extras
        inputs |= {layout.LETTERS: letters.astype(np.int32), layout.SIZES: sizes.astype(np.int32)}
        if (vectors := inputs.get("vectors")) is not None:  # The graph has an axis of encoders.
            by_encoder = vectors.reshape(*batch.words.shape, -1, vectors.shape[-1])
            inputs["vectors"] = by_encoder.astype(np.float32, copy=False)
        return self._networks[domain](inputs)

    def _contents(self) -> Stored:
        tensors = {layout.TENSORS: safetensors.numpy.save(self._tensors)}
        return self._rest._replace(files=self._rest.files | tensors | self._shared_files())

    @classmethod
    def _from_contents(cls, stored: Stored) -> ExportedTagger:
        advice = "Export the model again."
        try:
            return cls(stored)
        except KeyError as error:
            raise UserError(f"The exported model lacks {error}. {advice}") from error
        except safetensors.SafetensorError as error:
            files = " or ".join(name for name in stored.files if name.endswith(".safetensors"))
            raise UserError(f"The model's {files} is damaged: {error}. {advice}") from error


def piece_vectors(encoder: Session, tuned: bool, pieces: Pieces) -> np.ndarray:
    """[W, L, width], or if `tuned`, for each member of an ensemble. [W, L, members, width]"""
    [vectors] = encoder(pieces._asdict())
    return vectors if tuned else vectors[:, :, 0]


def _splitter(definition: bytes, positions: int) -> PieceSplitter:
    if importlib.util.find_spec("tokenizers") is None:
        raise UserError("This model needs tokenizers. Install ssd-tf with its export extra.")
    parsed = tokenizer.parse(definition.decode(), f"The model's {TOKENIZER}")
    return PieceSplitter(parsed, positions)
