"""The model of the source that `init_tuning` and `layer_adaptation` start from."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Iterator

from seqtag.corpora import splits
from seqtag.system import atomic
from seqtag.system.checkpoint import fingerprint
from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.model.context import Context
from ssd_tf.ops.stack import KERAS_3
from ssd_tf.training.preparation import identity

_SOURCE_DEV_SENTENCES = 1500
_PART = "source"


@contextlib.contextmanager
def job_for(
    job: Job, config: NeuralConfig, embeddings: PathLike | None, context: Context
) -> Iterator[Job]:
    """`in_domain` on the source. It gets half of any time that there is, and only at the start.

    With a cache and no deadline it trains in the cache, where any later run resumes it at its end.
    """
    whole = job.places
    begun = whole.checkpoint and whole.checkpoint.exists()
    places = whole.part(_PART).titled("source {}").with_time(0 if begun else 0.5)
    rest, held_out = splits.hold_out(job.source)
    dev = held_out[:_SOURCE_DEV_SENTENCES]
    with contextlib.ExitStack() as stack:
        if whole.cache and whole.deadline is None:
            file = whole.cache / f"source-{_key(job, config, embeddings, context)}.safetensors"
            places = dataclasses.replace(places, checkpoint=stack.enter_context(atomic.alone(file)))
        yield Job("in_domain", target=rest, dev=dev, seed=job.seed, places=places)


def discard(job: Job) -> None:
    """Removes the source's model of a job that has ended, unless it is in the cache."""
    job.places.part(_PART).discard()


def _key(job: Job, config: NeuralConfig, embeddings: PathLike | None, context: Context) -> str:
    file = embeddings and [os.path.abspath(embeddings), os.path.getmtime(embeddings)]
    content = ([sentence.tokens, sentence.tags] for sentence in job.source)
    given = [job.seed, *identity("in_domain", config, context), file, KERAS_3, *content]
    return fingerprint(given)[:12]
