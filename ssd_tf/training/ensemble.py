"""Several networks as one tagger. The mean of their CRFs' scores is a CRF's scores too."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Callable

import numpy as np

from seqtag.tagging.job import Job
from ssd_tf.model.neural_tagger import NeuralTagger


def fit(job: Job, size: int, fit_member: Callable[[Job, int], NeuralTagger]) -> NeuralTagger:
    """Trains `size` members, one after another. The first is the tagger that `job` gives alone."""
    if size == 1:
        return fit_member(job, 0)
    members, checkpoints = [], []
    for index in range(size):
        own = _job_for(job, index, size)
        members.append(fit_member(own, index))
        checkpoints.append(own.checkpoint)
    tagger = NeuralTagger(job.method, [each.network for each in members], members[0].known_words)
    summaries = [each.summary for each in members]
    with tagger._caching(job.feature_cache):
        tagger.summary = summaries[0] | {
            "dev": tagger.evaluate(job.dev),
            "steps": min(summary["steps"] for summary in summaries),
            "config": summaries[0]["config"] | {"ensemble": size},
            "members": [{key: s[key] for key in ("best_step", "dev")} for s in summaries],
        }
    if job.deadline is None:  # The first is the caller's to remove.
        for checkpoint in filter(None, checkpoints[1:]):
            checkpoint.unlink(missing_ok=True)
    return tagger


def _job_for(job: Job, index: int, size: int) -> Job:
    """A member has its own seed and files, and an equal share of any time that is left."""
    name, now = f"network{index + 1}", time.monotonic()
    own = dataclasses.replace(
        job,
        progress=lambda at: job.progress(at._replace(task=f"{at.task} {index + 1} of {size}")),
        deadline=job.deadline and now + (job.deadline - now) / (size - index),
    )
    if not index:
        return own
    return dataclasses.replace(
        own,
        seed=int(np.random.default_rng([job.seed, index]).integers(2**31)),
        checkpoint=job.checkpoint and job.checkpoint.with_suffix(f".{name}.safetensors"),
        log_dir=job.log_dir and job.log_dir / name,
    )
