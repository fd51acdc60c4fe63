"""The vectors of word pieces that a student takes from its teacher's encoder."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy

from seqtag.system.errors import UserError
from seqtag.tagging.tagger import Tagger
from seqtag.text.sentence import Sentence
from ssd_tf.encoders import hub
from ssd_tf.encoders.piece_vectors import PieceVectors
from ssd_tf.onnx import layout


def of_teacher(teacher: Tagger, text: Sequence[Sentence], width: int) -> PieceVectors | None:
    """Those that suit `text`, if the teacher has an encoder. An exported one holds its own."""
    if not (width and (encoder := teacher.summary.get("encoder"))):
        return None
    words = {token for sentence in text for token in sentence.tokens}
    if (stored := teacher.stored()).kind != layout.EXPORTED_KIND:
        return PieceVectors.of_encoder(hub.recorded(**encoder).folder, width, words)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, hub.TOKENIZER).write_bytes(stored.files[hub.TOKENIZER])
        return PieceVectors.of_table(_table(stored.files), Path(folder), width, words)


def _table(files: Mapping[str, bytes]) -> np.ndarray:
    """What the encoder's graph first looks the pieces up in. In int8, each row has its own unit."""
    try:
        import onnx
    except ImportError as error:
        raise UserError(
            "An exported teacher needs onnx. Install ssd-tf with its export extra."
        ) from error
    nodes = onnx.load_from_string(files[layout.ENCODER]).graph.node
    ids = {"ids", *(node.output[0] for node in nodes if "ids" in node.input)}  # Or cast or packed.
    name = next(x.input[0] for x in nodes if x.op_type == "Gather" and x.input[1] in ids)
    return safetensors.numpy.load(files[layout.TENSORS])[name]
