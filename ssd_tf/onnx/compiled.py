"""A saved span model that ONNX Runtime runs, with its encoder in int8.

The graphs are made once on a machine, which takes TensorFlow, and are kept in the user's cache.
They take the span layers' weights as inputs, so all models with the same adapters share them.
"""

from __future__ import annotations

import contextlib
import logging
import os
import shutil
import weakref
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from seqtag.system import atomic, cache
from seqtag.system.checkpoint import fingerprint
from seqtag.system.errors import UserError
from seqtag.tagging import model_folder
from seqtag.tagging.model_folder import Stored
from ssd_tf.encoders import adapters, hub, primed
from ssd_tf.encoders.pretrained import PretrainedEncoder
from ssd_tf.inputs.candidates import Candidates
from ssd_tf.model.saved_span_tagger import SavedSpanTagger
from ssd_tf.onnx import layout
from ssd_tf.onnx.runtime import tensors
from ssd_tf.onnx.runtime.graphs import Graphs
from ssd_tf.ops import gpus
from ssd_tf.version import VERSION

logger = logging.getLogger(__name__)

_KEPT = 4  # Each is of 120 to 280 MB, and every model that tuned its adapters has its own.


class _Engine:
    """The graphs of one encoder with its adapters."""

    def __init__(self, graphs: Graphs, key: str) -> None:
        self.encoder = graphs.encoder()
        self.encoder.cache_key = f"{layout.INT8}-{key}"
        self.spans, self.names = graphs.session(layout.SPANS), graphs.session(layout.NAMES)


_OPEN = weakref.WeakValueDictionary[tuple[str, str], _Engine]()


class CompiledSpanTagger(SavedSpanTagger):
    """It is about twice as fast on a CPU as Keras, and starts in a fraction of the time."""

    def _open(self) -> PretrainedEncoder:
        key = _key(self.base, self.weights)
        self._engine = _OPEN.get((self.base.name, key)) or _OPEN.setdefault(
            (self.base.name, key), _Engine(_graphs(self.base, self.weights, key), key)
        )
        own = (name for name in self.weights if name.startswith(("names/", "spans/")))
        self._head = {name: self.weights[name].astype(np.float32, copy=False) for name in own}
        return self._engine.encoder

    def _score(self, words: np.ndarray, candidates: Candidates, types: np.ndarray) -> np.ndarray:
        given = candidates._asdict() | {"words": words, "types": types}
        return self._engine.spans(self._head | given)[0]

    def _type_vectors(self, names: np.ndarray) -> np.ndarray:
        return self._engine.names(self._head | {"names": names})[0]


def tagger_class(base: hub.Encoder) -> type[SavedSpanTagger]:
    """What runs a model of this encoder here. int8 is measured only for the primed ones."""
    if primed.has_weights(base) and not gpus.can_be_used():
        return CompiledSpanTagger
    from ssd_tf.model.keras_span_tagger import KerasSpanTagger

    return KerasSpanTagger


def is_ready(base: hub.Encoder, weights: Mapping[str, np.ndarray]) -> bool:
    """Whether such a model opens without TensorFlow, and without its encoder's own files."""
    return _folder(_key(base, weights)).is_dir() and not gpus.may_be_usable()


def _key(base: hub.Encoder, weights: Mapping[str, np.ndarray]) -> str:
    shapes = {name: x.shape for name, x in weights.items() if name.startswith("spans/")}
    return fingerprint([VERSION, base.digest, shapes, *adapters.among(weights).values()])[:24]


def _folder(key: str) -> Path:
    return cache.folder("compiled") / key


def _graphs(base: hub.Encoder, weights: Mapping[str, np.ndarray], key: str) -> Graphs:
    """From the cache, or else made now. A cache that is damaged or read-only only costs time."""
    folder = _folder(key)
    with contextlib.ExitStack() as stack:
        if (found := _read(folder)) is None:
            with contextlib.suppress(OSError):
                stack.enter_context(atomic.alone(folder))
            found = _read(folder)
        stored, arrays = found or (_compiled(base, weights, folder), None)
    description = stored.description | {"encoder": hub.record(base)}
    return Graphs(stored._replace(description=description), arrays)


def _read(folder: Path) -> tuple[Stored, dict[str, np.ndarray]] | None:
    """The tensors are mapped: most are the table of word pieces, of which a text uses little."""
    try:
        stored = model_folder.read(folder, but=layout.TENSORS)
        arrays = tensors.views(model_folder.mapped(folder, layout.TENSORS))
    except (UserError, OSError):
        return None
    with contextlib.suppress(OSError):
        os.utime(folder)  # Those that were used longest ago are removed first.
    return stored, arrays


def _compiled(base: hub.Encoder, weights: Mapping[str, np.ndarray], folder: Path) -> Stored:
    located = hub.found(base)
    logger.info("Compiling %s for the CPU. That is done once, and kept in %s", base.name, folder)
    from ssd_tf.onnx.export.model import shared_graphs

    stored = shared_graphs(located, weights)
    try:
        others = sorted(set(folder.parent.glob("[!.]*")) - {folder}, key=os.path.getmtime)
        for old in [folder, *others[: 1 - _KEPT]]:
            shutil.rmtree(old, ignore_errors=True)
        model_folder.write(folder, stored)
    except (OSError, UserError) as error:
        logger.warning("It could not be kept, so the next start will be slow too. %s", error)
    return stored
