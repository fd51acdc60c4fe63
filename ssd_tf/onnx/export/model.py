"""From a stored neural model to a stored model that ONNX Runtime runs."""

from __future__ import annotations

import json
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from ddn.representations.representation import numbered
from seqtag.system.errors import UserError
from seqtag.tagging.model_folder import Stored
from ssd_tf.config.methods import NEURAL_KIND, Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.encoders import encoder_files, hub, tokenizer
from ssd_tf.encoders.piece_vectors import PieceVectors
from ssd_tf.encoders.word_pieces import PieceSplitter
from ssd_tf.onnx import layout
from ssd_tf.onnx.runtime.context import Encoder, States
from ssd_tf.onnx.runtime.session import Session

try:
    from ssd_tf.onnx.export import encoder_graph, int8, network_graph
    from ssd_tf.onnx.export.graph import Graph
except ImportError as error:
    raise UserError(
        "Exporting and int8 need onnx. Install ssd-tf with its export extra."
    ) from error

_TUNED = "pretrained/"  # Before the name of an encoder's weight that the model has trained.
_SENTENCES, _WORDS = 32, 16  # The sample on which int8 measures the encoder's units.
_PIECES = 20_000  # A tokenizer's commoner pieces come first.


def export(model: Stored, precision: str = layout.FLOAT32) -> Stored:
    """The same model, with its networks and its encoder as ONNX graphs.

    Its other files, such as its vocabulary and its gazetteer, carry over as they are.
    """
    _check(model, precision)
    description, files = model.description, dict(model.files)
    tensors: dict[str, np.ndarray] = {}
    config = NeuralConfig.from_stored(description["config"])
    names = (f"{numbered('weights', i)}.safetensors" for i in range(config.ensemble))
    first, *others = (safetensors.numpy.load(files.pop(name)) for name in names)
    members = [first, *(first | own for own in others)]
    method = Method.from_json(description["architecture"])
    fixed = {"states": States.from_files(files), "piece_vectors": PieceVectors.from_files(files)}
    widths = {name: source.width for name, source in fixed.items() if source}
    design = network_graph.Design(config, method, description["tag_sets"], widths)
    for domain in design.tag_sets:
        graph = network_graph.write(Graph(tensors), design, members, domain)
        files[layout.network_file(domain)] = graph
    details: dict[str, Any] = {"version": layout.VERSION, "precision": precision}
    if description.get("encoder"):
        folder = hub.recorded(**description["encoder"]).folder
        vocabulary = json.loads(files["vocabulary.json"])
        words = [*vocabulary["known"], *vocabulary["trained"]] if precision == layout.INT8 else None
        tuned = list(map(_tuned, members)) if config.finetune_layers else [{}]
        files[layout.ENCODER] = _encoder(
            Graph(tensors), folder, config.encoder_layers, tuned, words
        )
        files[hub.TOKENIZER] = tokenizer.definition(folder).encode()
        details["positions"] = encoder_files.read_sizes(folder).positions
    files[layout.TENSORS] = safetensors.numpy.save(tensors)
    return Stored(layout.EXPORTED_KIND, description | {"export": details}, files)


def int8_encoder(folder: Path, depth: int) -> Encoder:
    """The first `depth` blocks of the encoder in `folder`, in int8, for no model in particular.

    Its units are measured on its own word pieces, so its vectors depend on nothing else.
    """
    tensors: dict[str, np.ndarray] = {}
    words = [each.strip() for each in tokenizer.spellings(folder, _PIECES) if each.strip()]
    graph = _encoder(Graph(tensors), folder, depth, [{}], words)
    session = Session(layout.ENCODER, graph, tensors)
    positions = encoder_files.read_sizes(folder).positions
    return Encoder(session, tokenizer.definition(folder).encode(), positions, tuned=False)


def _check(model: Stored, precision: str) -> None:
    if model.kind == layout.EXPORTED_KIND:
        raise UserError("This model is already exported. Give the folder that training wrote.")
    if model.kind != NEURAL_KIND:
        raise UserError(
            f"Only neural models are exported. This {model.description['method']} model needs no "
            "TensorFlow and no network, so deploy its folder as it is."
        )
    if precision == layout.INT8 and not model.description.get("encoder"):
        raise UserError(
            "int8 is for a pretrained encoder, and this model has none. Leave `precision` out."
        )


def _encoder(
    g: Graph,
    folder: Path,
    layers: int,
    tuned: Sequence[network_graph.Weights],
    words: Sequence[str] | None,
) -> bytes:
    """The graph of the encoder in `folder`, once with each set of `tuned` weights.

    It is in int8 if there are `words` to measure its units on.
    """
    sizes = encoder_files.read_sizes(folder)
    depth = sizes.blocks(layers)
    frozen = encoder_files.read_weights(folder, sizes, depth)
    encoders = [{**frozen, **own} for own in tuned]
    matrices = encoder_graph.Float32()
    if words is not None:
        splitter, sample = PieceSplitter(tokenizer.load(folder), sizes.positions), _sample(words)
        matrices = int8.calibrated(encoders[0], sizes, depth, splitter(sample, [0] * len(sample)))
    return g.finish(vectors=encoder_graph.piece_vectors(g, encoders, sizes, depth, matrices))


def _tuned(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {n.removeprefix(_TUNED): array for n, array in weights.items() if n.startswith(_TUNED)}


def _sample(words: Sequence[str]) -> list[list[str]]:
    """Words in a random order, which spares asking the user for text."""
    generator = random.Random(0)
    return [[*generator.choices(words, k=_WORDS), "."] for _ in range(_SENTENCES)]
