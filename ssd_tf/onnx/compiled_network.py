"""A trained network that keeps its ONNX graphs beside its weights, as a student does.

It tags without TensorFlow, as its export would, and it can still be adapted and exported.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from seqtag.tagging.model_folder import Stored
from seqtag.tagging.tagger import Tagger
from ssd_tf.model.network_tagger import weights_file
from ssd_tf.onnx.runtime.tagger import ExportedTagger

if TYPE_CHECKING:
    from ssd_tf.model.neural_tagger import NeuralTagger


class CompiledNetworkTagger(ExportedTagger):
    """Its folder is that of a neural model, with the files and the description of an export too."""

    def __init__(self, stored: Stored) -> None:
        super().__init__(stored)
        names = map(weights_file, range(stored.description["config"]["ensemble"]))
        self._weights = {name: stored.files[name] for name in names}

    @classmethod
    def of(cls, tagger: Tagger) -> CompiledNetworkTagger:
        """The same neural model. Making the graphs takes TensorFlow."""
        from ssd_tf.onnx.export.model import export

        stored = tagger.stored()
        _, description, files = export(stored)
        return cls.from_stored(Stored(stored.kind, description, stored.files | files))

    def trainable(self) -> NeuralTagger:
        """The same model in Keras."""
        from ssd_tf.model.neural_tagger import NeuralTagger

        return NeuralTagger.from_stored(self.stored())

    def _contents(self) -> Stored:
        own = super()._contents()
        return own._replace(files=own.files | self._weights)
