"""The general model: a primed encoder that has learnt no task, and finds types by their names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import safetensors.numpy

from seqtag.system.errors import UserError
from seqtag.tagging.trained_on import TrainedOn
from ssd_tf.encoders import hub, primed
from ssd_tf.model.saved_span_tagger import SavedSpanTagger
from ssd_tf.model.span_tagger import Reading
from ssd_tf.onnx import compiled

READING = Reading(widest=12, nested=False, bias=0.8, is_general=True, guesses_capitals=True)


def general(types: Sequence[str], encoder: str) -> SavedSpanTagger:
    """The model of the weights that ship for `encoder`, asking for these `types`."""
    if (own := ready(encoder)) is None:
        located = primed.locate(encoder)
        if (weights := primed.weights(located)) is None:
            raise UserError(
                f"The encoder {encoder} is not primed, so it needs labels. With none, choose "
                f"{primed.ENGLISH} or {primed.MULTILINGUAL}."
            )
        own = located, safetensors.numpy.load(weights)
    return of_weights(*own).asking_for(types)


def ready(encoder: str) -> tuple[hub.Encoder, dict[str, np.ndarray]] | None:
    """The encoder and its primed weights, if they need no download and no TensorFlow."""
    if (named := primed.named(encoder)) and (data := primed.weights(named)):
        weights = safetensors.numpy.load(data)
        return (named, weights) if compiled.is_ready(named, weights) else None
    return None


def of_weights(base: hub.Encoder, weights: Mapping[str, np.ndarray]) -> SavedSpanTagger:
    """The general model of any primed `weights`. It asks for no type as yet."""
    tagger = compiled.tagger_class(base)(base, weights, {}, READING)
    tagger.summary = {"config": {}, "encoder": hub.record(base), "dev": None}
    tagger.trained_on = TrainedOn()
    return tagger
