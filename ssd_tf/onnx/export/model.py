"""From a stored neural model to a stored model that ONNX Runtime runs."""

from __future__ import annotations

import functools
import itertools
import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import safetensors.numpy
import tensorflow as tf

from seqtag.system.errors import UserError
from seqtag.tagging.model_folder import Stored
from ssd_tf.config.methods import NEURAL_KIND
from ssd_tf.config.spans import SPANS_KIND
from ssd_tf.encoders import hub, primed, tokenizer
from ssd_tf.encoders.pretrained import PretrainedEncoder
from ssd_tf.encoders.trainable import PIECES_SPEC, TrainableEncoder
from ssd_tf.inputs.batches import Batch
from ssd_tf.inputs.candidates import Candidates
from ssd_tf.model.keras_span_tagger import KerasSpanTagger, adapted
from ssd_tf.model.network import Network, mean_scores
from ssd_tf.model.network_tagger import weights_file
from ssd_tf.model.neural_tagger import ADAPTERS, NeuralTagger
from ssd_tf.model.saved_span_tagger import WEIGHTS
from ssd_tf.model.span_head import CANDIDATES_SPEC, SpanHead
from ssd_tf.onnx import layout
from ssd_tf.onnx.export import int8
from ssd_tf.onnx.export.graph import Graph
from ssd_tf.onnx.export.tracing import Traced
from ssd_tf.onnx.runtime.graphs import piece_vectors
from ssd_tf.onnx.runtime.session import Session

_SENTENCES, _WORDS = 32, 16  # The sample on which int8 measures the encoder's units.
_PIECES = 20_000  # A tokenizer's commoner pieces come first.


def export(model: Stored, precision: str | None = None) -> Stored:
    """The same model, with its networks and its encoder as ONNX graphs.

    Its other files, such as its vocabulary and its gazetteer, carry over as they are. By default
    it has the `precision` in which the model itself runs on a CPU.
    """
    _check(model, precision)
    files, tensors = dict(model.files), dict[str, np.ndarray]()
    if model.kind == SPANS_KIND:
        tagger = KerasSpanTagger.from_stored(model)
        del files[WEIGHTS]
        files |= _span_layers(tagger.head, tensors, {})
        encoders, words = [tagger.encoder], _common_pieces(tagger.encoder)
        precision = precision or (layout.INT8 if primed.has_weights(tagger.base) else None)
    else:
        encoders, words = _networks(model, files, tensors)
    own = _finished(files, tensors, encoders, words if precision == layout.INT8 else None)
    return own._replace(description=model.description | own.description)


def shared_graphs(located: hub.Located, weights: Mapping[str, np.ndarray]) -> Stored:
    """The int8 graphs of all span models with these adapters. The other weights are inputs."""
    encoder, head, tensors = adapted(located, weights), SpanHead.of(weights), dict[str, Any]()
    files = _span_layers(head, tensors, head.variables)
    return _finished(files, tensors, [encoder], _common_pieces(encoder))


def int8_encoder(encoder: TrainableEncoder) -> PretrainedEncoder:
    """The same encoder in int8, for no model in particular. Keep its cache apart from the other's.

    Its units are measured on its own word pieces, so its vectors depend on nothing else.
    """
    tensors, words = dict[str, np.ndarray](), _common_pieces(encoder)
    session = Session(layout.ENCODER, _encoder(Graph(tensors), [encoder], words), tensors)
    run = functools.partial(piece_vectors, session, False)
    return PretrainedEncoder(encoder.record, encoder.splitter, run, encoder.cache_key)


def _finished(
    files: dict[str, bytes],
    tensors: dict[str, np.ndarray],
    encoders: Sequence[TrainableEncoder],
    words: Sequence[str] | None,
) -> Stored:
    """Adds any `encoders`, in int8 if there are `words` to measure their units on."""
    precision = layout.FLOAT32 if words is None else layout.INT8
    details = dict[str, Any](version=layout.VERSION, precision=precision)
    if encoders:
        files[layout.ENCODER] = _encoder(Graph(tensors), encoders, words)
        files[hub.TOKENIZER] = tokenizer.definition(encoders[0].located.folder).encode()
        details["positions"] = encoders[0].sizes.positions
    files[layout.TENSORS] = safetensors.numpy.save(tensors)
    return Stored(layout.EXPORTED_KIND, {"export": details}, files)


def _check(model: Stored, precision: str | None) -> None:
    if model.kind == layout.EXPORTED_KIND:
        raise UserError("This model is already exported. Give the folder that training wrote.")
    if model.kind not in (NEURAL_KIND, SPANS_KIND):
        raise UserError(
            f"Only neural models are exported. This {model.description['method']} model needs no "
            "TensorFlow and no network, so deploy its folder as it is."
        )
    if precision == layout.INT8 and not model.description["encoder"]:
        raise UserError(
            "int8 is for a pretrained encoder, and this model has none. Leave `precision` out."
        )


def _networks(
    model: Stored, files: dict[str, bytes], tensors: dict[str, np.ndarray]
) -> tuple[list[TrainableEncoder], list[str]]:
    """Puts graphs in place of the weights. Returns the encoders, and words to try them on."""
    tagger = NeuralTagger.from_stored(model)
    networks = tagger.networks
    for index in range(len(networks)):
        del files[weights_file(index)]
    files.pop(ADAPTERS, None)
    # The members of an ensemble share one encoder, unless each has tuned its own.
    encoders = list(dict.fromkeys(each.pretrained for each in networks if each.pretrained))
    for domain in tagger.tag_sets:
        files[layout.network_file(domain)] = _network(Graph(tensors), networks, encoders, domain)
    return encoders, [*sorted(tagger.known_words), *tagger.network.vocabulary.trained]


def _span_layers(
    head: SpanHead, tensors: dict[str, np.ndarray], varying: Mapping[str, tf.Variable]
) -> dict[str, bytes]:
    """The graphs of a span model's `head`. Its types stay outside, so that they can change."""
    words, files = tf.TensorSpec([None, head.width]), {}

    def scores(words: tf.Tensor, types: tf.Tensor, **spans: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"scores": head.scores(words, Candidates(**spans), types)}

    def types(names: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"types": head.types(names)}

    inputs = CANDIDATES_SPEC._asdict() | {"words": words, "types": tf.TensorSpec([None, head.size])}
    for file, traced in (
        (layout.SPANS, Traced(scores, inputs, varying)),
        (layout.NAMES, Traced(types, {"names": words}, varying)),
    ):
        g = Graph(tensors)
        files[file] = g.finish(**traced.write(g))
    return files


def _common_pieces(encoder: TrainableEncoder) -> list[str]:
    spellings = tokenizer.spellings(encoder.located.folder, _PIECES)
    return [each.strip() for each in spellings if each.strip()]


def _network(
    g: Graph, networks: Sequence[Network], encoders: Sequence[TrainableEncoder], domain: str
) -> bytes:
    """The graph of the networks' mean scores. It is given the vectors of each of the `encoders`."""
    inputs = networks[0].batch_spec._asdict()
    inputs |= inputs.pop("extras")
    inputs.pop("pieces", None)
    if encoders:
        inputs["vectors"] = tf.TensorSpec([None, None, None, encoders[0].width])

    def scores(**given: tf.Tensor) -> dict[str, tf.Tensor]:
        fields = {name: given.pop(name) for name in Batch._fields if name != "extras"}
        own = [given | {"vectors": given["vectors"][:, :, i]} for i in range(len(encoders))]
        extras = itertools.islice(itertools.cycle(own or [given]), len(networks))
        batches = [Batch(**fields, extras=each) for each in extras]
        emissions, transitions = mean_scores(networks, batches, domain)
        return {"emissions": emissions, "transitions": transitions}

    return g.finish(**Traced(scores, inputs).write(g))


def _encoder(g: Graph, encoders: Sequence[TrainableEncoder], words: Sequence[str] | None) -> bytes:
    """The graph of each encoder's vectors. [W, L, encoders, width]

    It is in int8 if there are `words` to measure its units on.
    """

    def vectors(ids: tf.Tensor, lengths: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"vectors": tf.stack([each.piece_vectors(ids, lengths) for each in encoders], 2)}

    for encoder in encoders:
        encoder.load()
    traced = Traced(vectors, {"ids": PIECES_SPEC.ids, "lengths": PIECES_SPEC.lengths})
    if words is None:
        return g.finish(**traced.write(g))
    matrices = int8.calibrated(traced, encoders[0].splitter(_sample(words), [0] * _SENTENCES))
    return g.finish(**traced.write(g, {"lookup": matrices.lookup, "dense": matrices.dense}))


def _sample(words: Sequence[str]) -> list[list[str]]:
    """Words in a random order, which spares asking the user for text."""
    generator = random.Random(0)
    return [[*generator.choices(words, k=_WORDS), "."] for _ in range(_SENTENCES)]
