"""The graphs of an exported model, whichever kind of tagger runs them."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator

import numpy as np
import safetensors.numpy

from seqtag.system.errors import UserError
from seqtag.tagging.model_folder import Stored
from ssd_tf.encoders import tokenizer
from ssd_tf.encoders.hub import TOKENIZER
from ssd_tf.encoders.pretrained import PretrainedEncoder
from ssd_tf.encoders.word_pieces import Pieces, PieceSplitter
from ssd_tf.onnx import layout
from ssd_tf.onnx.runtime.session import Session

_BATCH_PIECES = 400  # More would be no faster, and a short text would not reach every core.


class Graphs:
    """What `ssd_tf.onnx.export.model` has added to a model. Its `tensors` may be given apart."""

    def __init__(self, stored: Stored, tensors: dict[str, np.ndarray] | None = None) -> None:
        if (version := stored.description["export"]["version"]) > layout.VERSION:
            raise UserError(
                f"The model was exported in format version {version}, newer than the "
                f"{layout.VERSION} that this release reads. Upgrade ssd-tf."
            )
        if tensors is None:
            tensors = safetensors.numpy.load(stored.files[layout.TENSORS])
        self._tensors = tensors
        own = {n: data for n, data in stored.files.items() if n.endswith(".onnx") or n == TOKENIZER}
        self._rest = stored._replace(files=own)

    def session(self, name: str) -> Session:
        """The graph of that file."""
        return Session(name, self._rest.files[name], self._tensors)

    def encoder(self, tuned: bool = False) -> PretrainedEncoder:
        """The encoder, or if it is `tuned`, that of each member of an ensemble."""
        description, definition = self._rest.description, self._rest.files[TOKENIZER].decode()
        parsed = tokenizer.parse(definition, f"The model's {TOKENIZER}")
        splitter = PieceSplitter(parsed, description["export"]["positions"], _BATCH_PIECES)
        run = functools.partial(piece_vectors, self.session(layout.ENCODER), tuned)
        dtype = np.float32 if tuned else np.float16  # As in training.
        return PretrainedEncoder(description["encoder"], splitter, run, dtype=dtype)

    def stored(self) -> Stored:
        """The model's description, with these files alone."""
        tensors = {layout.TENSORS: safetensors.numpy.save(self._tensors)}
        return self._rest._replace(files=self._rest.files | tensors)


@contextlib.contextmanager
def opening(stored: Stored) -> Iterator[None]:
    """Within this, a missing or damaged part of the model is the user's error."""
    advice = "Export the model again."
    try:
        yield
    except KeyError as error:
        raise UserError(f"The exported model lacks {error}. {advice}") from error
    except safetensors.SafetensorError as error:
        files = " or ".join(name for name in stored.files if name.endswith(".safetensors"))
        raise UserError(f"The model's {files} is damaged: {error}. {advice}") from error


def piece_vectors(encoder: Session, tuned: bool, pieces: Pieces) -> np.ndarray:
    """[W, L, width], or if `tuned`, for each member of an ensemble. [W, L, members, width]"""
    [vectors] = encoder(pieces._asdict())
    return vectors if tuned else vectors[:, :, 0]
