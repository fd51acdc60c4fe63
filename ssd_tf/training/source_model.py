"""The model of the source that `init_tuning` and `layer_adaptation` start from."""

from __future__ import annotations

import contextlib
import os
import time
from pathlib import Path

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


def job_for(job: Job, checkpoint: Path | None) -> Job:
    """`in_domain` on the source. It gets half of any time that there is, and only at the start."""
    rest, held_out = splits.hold_out(job.source)
    deadline = job.deadline and (time.monotonic() + job.deadline) / 2
    return Job(
        method="in_domain",
        target=rest,
        dev=held_out[:_SOURCE_DEV_SENTENCES],
        seed=job.seed,
        checkpoint=checkpoint,
        log_dir=job.log_dir and job.log_dir / "source",
        progress=lambda now: job.progress(now._replace(task=f"source {now.task}")),
        cache=job.cache,
        deadline=0.0 if deadline and job.checkpoint and job.checkpoint.exists() else deadline,
    )


def checkpoint_for(
    job: Job, config: NeuralConfig, embeddings: PathLike | None, context: Context
) -> contextlib.AbstractContextManager[Path | None]:
    """Where the source's model trains. In the cache, any later run resumes it at its end."""
    if job.cache is None or job.deadline is not None:
        return contextlib.nullcontext(_own_checkpoint(job))
    file = embeddings and [os.path.abspath(embeddings), os.path.getmtime(embeddings)]
    content = ([sentence.tokens, sentence.tags] for sentence in job.source)
    key = fingerprint([job.seed, *identity("in_domain", config, context), file, KERAS_3, *content])
    return atomic.alone(job.cache / f"source-{key[:12]}.safetensors")


def discard(job: Job) -> None:
    """Removes the source's model of a job that has ended. One with a deadline may yet go on."""
    if job.deadline is None and (checkpoint := _own_checkpoint(job)):
        checkpoint.unlink(missing_ok=True)


def _own_checkpoint(job: Job) -> Path | None:
    return job.checkpoint and job.checkpoint.with_suffix(".source")
