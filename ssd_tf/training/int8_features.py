"""A frozen encoder's features for training, computed in int8 through ONNX Runtime."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from seqtag.tagging.job import Job
from seqtag.tagging.tagger import WINDOW
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.encoders.feature_cache import FeatureCache
from ssd_tf.model.context import open_encoder


def cached(job: Job, config: NeuralConfig, wanted: str | Mapping[str, Any] | None) -> Job:
    """The job with a cache of its own, which holds int8 features of its sentences.

    Training then finds them there. The trained model still runs the encoder in float32.
    """
    encoder = open_encoder(config, wanted)
    if encoder is None:
        return job
    from ssd_tf.onnx.export.model import int8_encoder

    places = dataclasses.replace(job.places, features=job.places.feature_cache / "int8")
    sentences = (*job.target, *job.dev, *job.monitored, *job.near_source)
    text = sorted({tuple(sentence.tokens[:WINDOW]) for sentence in sentences})
    stored = FeatureCache(places.feature_cache, encoder.cache_key).get(text)
    if missing := [each for each, found in zip(text, stored, strict=True) if found is None]:
        int8_encoder(encoder).features(missing, places.feature_cache, places.progress)
    return dataclasses.replace(job, places=places)
