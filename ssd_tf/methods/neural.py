"""A neural method: a network for each member of its ensemble, and what finishes them."""

from __future__ import annotations

import dataclasses

from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.methods import ensemble, few_labels, papers, source_model
from ssd_tf.model.context import Context
from ssd_tf.model.neural_tagger import NeuralTagger
from ssd_tf.training.fitting import Start


def fit(
    job: Job,
    config: NeuralConfig,
    embeddings: PathLike | None = None,
    start: Tagger | None = None,
    context: Context | None = None,
) -> NeuralTagger:
    """Trains `job.method` from scratch, or from the tagger `start` and with its context."""
    if job.target:
        job = dataclasses.replace(job, source=job.near_source)
    else:  # The network learns from the source in its place.
        job = dataclasses.replace(job, source=(), target=job.near_source)
    olds = start.networks if isinstance(start, NeuralTagger) else [None]
    single, jobs = dataclasses.replace(config, ensemble=1), []
    plus = NEURAL_METHODS[job.method].few_labels

    def member(own: Job, index: int) -> NeuralTagger:
        jobs.append(own)
        old = olds[index % len(olds)]
        inputs = (old.context if old else context or Context()).for_training()
        return (few_labels.fit if plus else papers.fit)(own, single, Start(inputs, embeddings, old))

    tagger = ensemble.fit(job, config.ensemble, member)
    if plus:
        few_labels.finish(tagger, job, config)
    for own in jobs:  # Not before: a resumed ensemble starts each member from its source's model.
        source_model.discard(own)
    return tagger
