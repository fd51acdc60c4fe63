"""A frozen encoder's features for training, computed in int8 through ONNX Runtime."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from seqtag.system.progress import Progress
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import WINDOW
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.encoders.feature_cache import FeatureCache
from ssd_tf.model.context import open_encoder
from ssd_tf.training.preparation import capped_source

_AT_ONCE = 200  # Sentences between reports, and between writes to the cache.


def cached(job: Job, config: NeuralConfig, wanted: str | Mapping[str, Any] | None) -> Job:
    """The job with a cache of its own, which holds int8 features of its sentences.

    Training then finds them there. The trained model still runs the encoder in float32.
    """
    encoder = open_encoder(config, wanted)
    if encoder is None:
        return job
    from ssd_tf.onnx.export.model import int8_encoder

    places = dataclasses.replace(job.places, features=job.places.feature_cache / "int8")
    store = FeatureCache(places.feature_cache, encoder.cache_key)
    sentences = (*job.target, *job.dev, *job.monitored, *capped_source(job, config))
    text = sorted({tuple(sentence.tokens[:WINDOW]) for sentence in sentences}, key=len)
    missing = [each for each, found in zip(text, store.get(text), strict=True) if found is None]
    if missing:
        fast = int8_encoder(encoder.located.folder, encoder.depth)
        for start in range(0, len(missing), _AT_ONCE):
            some = missing[start : start + _AT_ONCE]
            store.put(some, fast.by_sentence(some))
            places.progress(Progress("encoder", start + len(some), len(missing)))
    return dataclasses.replace(job, places=places)
