"""Opening a saved model of any kind, importing that kind's code only then."""

from __future__ import annotations

import importlib.util

from ddn.config import FEATURE_KIND
from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike
from seqtag.tagging import model_folder
from seqtag.tagging.rules_alone import RULES_KIND, RulesAlone
from seqtag.tagging.tagger import Tagger
from ssd_tf.config.methods import NEURAL_KIND
from ssd_tf.config.spans import SPANS, SPANS_KIND
from ssd_tf.onnx.layout import EXPORTED_KIND

_GRAPHS = "export"  # In the description of any model that holds its own, such as a student.


def load(folder: PathLike) -> Tagger:
    """Opens a trained or exported model, having verified its checksums. No code in it is run.

    Example:
        >>> tagger.save("my_model")
        >>> ssd_tf.load("my_model").method
        'crf'
    """
    stored = model_folder.read(folder)
    check_installed(stored.kind, folder)
    if stored.kind == NEURAL_KIND and _GRAPHS in stored.description:
        from ssd_tf.onnx.compiled_network import CompiledNetworkTagger

        return CompiledNetworkTagger.from_stored(stored)
    if stored.kind == NEURAL_KIND:
        from ssd_tf.model.neural_tagger import NeuralTagger

        return NeuralTagger.from_stored(stored)
    if stored.kind == SPANS_KIND:
        from ssd_tf.encoders.hub import Named
        from ssd_tf.onnx.compiled import tagger_class

        return tagger_class(Named(**stored.description["encoder"])).from_stored(stored)
    if stored.kind == EXPORTED_KIND and stored.description["method"] == SPANS:
        from ssd_tf.onnx.runtime.span_tagger import ExportedSpanTagger

        return ExportedSpanTagger.from_stored(stored)
    if stored.kind == EXPORTED_KIND:
        from ssd_tf.onnx.runtime.tagger import ExportedTagger

        return ExportedTagger.from_stored(stored)
    if stored.kind == RULES_KIND:
        return RulesAlone.from_stored(stored)
    if stored.kind == FEATURE_KIND:
        from ddn.tagger.feature_tagger import FeatureTagger

        return FeatureTagger.from_stored(stored)
    raise UserError(f"The model {folder} is of the unknown kind {stored.kind!r}. Upgrade ssd-tf.")


def needs_tensorflow(folder: PathLike) -> bool:
    """Whether opening a saved model here will start TensorFlow."""
    if (kind := model_folder.kind(folder)) != SPANS_KIND:
        return kind == NEURAL_KIND and _GRAPHS not in model_folder.description(folder)
    from ssd_tf.model.saved_span_tagger import read_own
    from ssd_tf.onnx import compiled

    return not compiled.is_ready(*read_own(model_folder.read(folder)))


def check_installed(kind: str, folder: PathLike) -> None:
    """Raises if a model needs more than the small installation, which is for exported models."""
    is_neural = kind in (NEURAL_KIND, SPANS_KIND)
    lacks = is_neural and importlib.util.find_spec("tensorflow") is None
    if lacks and _GRAPHS not in model_folder.description(folder):
        raise UserError(
            f"The model {folder} needs TensorFlow, which is not installed. Export it where ssd-tf "
            "is installed in full, and use the exported folder here."
        )
    if kind == FEATURE_KIND and importlib.util.find_spec("pycrfsuite") is None:
        raise UserError(
            f"The model {folder} needs CRFsuite. Install ssd-tf with all of its dependencies."
        )
