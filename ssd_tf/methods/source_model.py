"""The model of the source alone that several methods start from."""

from __future__ import annotations

import contextlib
import dataclasses
import os

from seqtag.corpora import splits
from seqtag.system import atomic
from seqtag.system.checkpoint import fingerprint
from seqtag.tagging.job import Job
from ssd_tf.config.methods import Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.model.neural_tagger import NeuralTagger
from ssd_tf.ops.stack import KERAS_3
from ssd_tf.training.fitting import Start, fit_network
from ssd_tf.training.preparation import identity

_SOURCE_DEV_SENTENCES = 1500
_PART = "source"


def fit(
    job: Job, config: NeuralConfig, method: Method, start: Start, select: bool = True
) -> NeuralTagger:
    """The layers of `method`, trained on the job's source. To `select`, it holds out a dev set.

    It gets half of any time that there is, and only at the start. With a cache and no deadline it
    trains in the cache, where any later run resumes it at its end.
    """
    whole = job.places
    begun = whole.checkpoint and whole.checkpoint.exists()
    places = whole.part(_PART).titled("source {}").with_time(0 if begun else 0.5)
    rest, held_out = splits.scattered_tenth(job.source) if select else (job.source, [])
    with contextlib.ExitStack() as stack:
        if whole.cache and whole.deadline is None:
            kind = [] if select else [method.to_json()]
            file = whole.cache / f"source-{_key(job, config, start, *kind)}.safetensors"
            places = dataclasses.replace(places, checkpoint=stack.enter_context(atomic.alone(file)))
        dev = held_out[:_SOURCE_DEV_SENTENCES]
        own = Job(
            "in_domain", target=rest, dev=dev, seed=job.seed, places=places, splitting=job.splitting
        )
        config = dataclasses.replace(config, batch_size=config.source_batch_size)
        return fit_network(own, config, method, start)


def discard(job: Job) -> None:
    """Removes the source's model of a job that has ended, unless it is in the cache."""
    job.places.part(_PART).discard()


def _key(job: Job, config: NeuralConfig, start: Start, *more: object) -> str:
    vectors = start.embeddings
    file = vectors and [os.path.abspath(vectors), os.path.getmtime(vectors)]
    content = ([sentence.tokens, sentence.tags] for sentence in job.source)
    given = [job.seed, *identity("in_domain", config, start.context), file, KERAS_3, *content]
    return fingerprint([*given, *more])[:12]
