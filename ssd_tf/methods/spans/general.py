"""The general model: a primed encoder that has learnt no task, and finds types by their names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import safetensors.numpy

from seqtag.system.errors import UserError
from seqtag.tagging.trained_on import TrainedOn
from ssd_tf.encoders import hub, primed
from ssd_tf.model.keras_span_tagger import KerasSpanTagger
from ssd_tf.model.span_tagger import Reading

READING = Reading(widest=12, nested=False, bias=0.8, is_general=True)


def general(types: Sequence[str], encoder: str) -> KerasSpanTagger:
    """The model of the weights that ship for `encoder`, asking for these `types`."""
    located = primed.locate(encoder)
    if (weights := primed.weights(located)) is None:
        raise UserError(
            f"The encoder {encoder} is not primed, so it needs labels. With none, choose "
            f"{primed.ENGLISH} or {primed.MULTILINGUAL}."
        )
    return of_weights(located, safetensors.numpy.load(weights)).asking_for(types)


def of_weights(located: hub.Located, weights: Mapping[str, np.ndarray]) -> KerasSpanTagger:
    """The general model of any primed `weights`. It asks for no type as yet."""
    tagger = KerasSpanTagger(located, weights, {}, READING)
    tagger.summary = {"config": {}, "encoder": dict(tagger.encoder.record), "dev": None}
    tagger.trained_on = TrainedOn()
    return tagger
