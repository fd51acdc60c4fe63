"""Several networks as one tagger. The mean of their CRFs' scores is a CRF's scores too."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

import numpy as np

from seqtag.tagging.job import Job
from ssd_tf.model.neural_tagger import NeuralTagger


def fit(job: Job, size: int, fit_member: Callable[[Job, int], NeuralTagger]) -> NeuralTagger:
    """Trains `size` members, one after another. The first is the tagger that `job` gives alone."""
    if size == 1:
        return fit_member(job, 0)
    members = [fit_member(_job_for(job, index, size), index) for index in range(size)]
    tagger = NeuralTagger(job.method, [each.network for each in members], members[0].known_words)
    tagger.splitting, summaries = job.splitting, [each.summary for each in members]
    with tagger.caching(job.places.feature_cache):
        tagger.summary = summaries[0] | {
            "dev": tagger.evaluate(job.dev) if job.dev else None,
            "steps": min(summary["steps"] for summary in summaries),
            "config": summaries[0]["config"] | {"ensemble": size},
            "members": [{key: s[key] for key in ("best_step", "dev")} for s in summaries],
        }
    for index in range(1, size):  # The first's checkpoint is the caller's to remove.
        _job_for(job, index, size).places.discard()
    return tagger


def _job_for(job: Job, index: int, size: int) -> Job:
    """A member has its own seed and files, and an equal share of any time that is left."""
    places = job.places.titled(f"{{}} {index + 1} of {size}").with_time(1 / (size - index))
    if not index:
        return dataclasses.replace(job, places=places)
    return dataclasses.replace(
        job,
        seed=int(np.random.default_rng([job.seed, index]).integers(2**31)),
        places=places.part(f"network{index + 1}", ".safetensors"),
    )
