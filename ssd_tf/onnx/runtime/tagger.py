"""An exported model as a tagger."""

from __future__ import annotations

import numpy as np

from seqtag.tagging.model_folder import Stored
from ssd_tf.inputs.batches import Batch
from ssd_tf.model.context import Context
from ssd_tf.model.network_tagger import NetworkTagger, read_words
from ssd_tf.onnx import layout
from ssd_tf.onnx.runtime.graphs import Graphs, opening


class ExportedTagger(NetworkTagger):
    """Tags through ONNX Runtime, with what `ssd_tf.onnx.export.model` has stored."""

    def __init__(self, stored: Stored) -> None:
        description, files, config = stored.description, stored.files, stored.description["config"]
        self._graphs = Graphs(stored)
        encoder = (
            self._graphs.encoder(config["finetune_layers"] > 0) if description["encoder"] else None
        )
        vocabulary, known_words = read_words(files)
        inputs = vocabulary, config["char_width"], Context.from_files(encoder, files)
        super().__init__(description["method"], description["tag_sets"], known_words, *inputs)
        self._networks = {d: self._graphs.session(layout.network_file(d)) for d in self.tag_sets}
        self._read_second_opinions(files)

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
        own = self._graphs.stored()
        return own._replace(files=own.files | self._shared_files())

    @classmethod
    def _from_contents(cls, stored: Stored) -> ExportedTagger:
        with opening(stored):
            return cls(stored)
