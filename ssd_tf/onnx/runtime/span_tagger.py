"""An exported span model as a tagger."""

from __future__ import annotations

import numpy as np

from seqtag.tagging.model_folder import Stored
from ssd_tf.inputs.candidates import Candidates
from ssd_tf.model.span_tagger import SpanTagger, read_shared
from ssd_tf.onnx import layout
from ssd_tf.onnx.runtime.graphs import Graphs, opening


class ExportedSpanTagger(SpanTagger):
    """Tags through ONNX Runtime, with what `ssd_tf.onnx.export.model` has stored."""

    def __init__(self, stored: Stored) -> None:
        self._graphs = graphs = Graphs(stored)
        super().__init__(graphs.encoder(), *read_shared(stored))
        self._spans, self._names = graphs.session(layout.SPANS), graphs.session(layout.NAMES)

    def _score(self, words: np.ndarray, candidates: Candidates, types: np.ndarray) -> np.ndarray:
        return self._spans(candidates._asdict() | {"words": words, "types": types})[0]

    def _type_vectors(self, names: np.ndarray) -> np.ndarray:
        return self._names({"names": names})[0]

    def _contents(self) -> Stored:
        kind, description, files = self._graphs.stored()
        return self._shared(kind, dict(files), export=description["export"])

    @classmethod
    def _from_contents(cls, stored: Stored) -> ExportedSpanTagger:
        with opening(stored):
            return cls(stored)
