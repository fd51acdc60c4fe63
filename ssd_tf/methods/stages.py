"""A neural method's stages: any model of the source, then its own network, for each member."""

from __future__ import annotations

import dataclasses

from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.methods import ensemble, few_labels, source_model
from ssd_tf.model.context import Context
from ssd_tf.model.neural_tagger import NeuralTagger
from ssd_tf.training.fitting import Start, fit_network
from ssd_tf.training.preparation import capped_source


def fit(
    job: Job,
    config: NeuralConfig,
    embeddings: PathLike | None = None,
    start: Tagger | None = None,
    context: Context | None = None,
) -> NeuralTagger:
    """Trains `job.method` from scratch, or from the tagger `start` and with its context."""
    job = dataclasses.replace(job, source=capped_source(job, config))
    olds = start.networks if isinstance(start, NeuralTagger) else [None]
    single, jobs = dataclasses.replace(config, ensemble=1), []
    plus = NEURAL_METHODS[job.method].few_labels

    def member(own: Job, index: int) -> NeuralTagger:
        jobs.append(own)
        old = olds[index % len(olds)]
        inputs = (old.context if old else context or Context()).for_training()
        return (few_labels.fit if plus else _fit_member)(
            own, single, Start(inputs, embeddings, old)
        )

    tagger = ensemble.fit(job, config.ensemble, member)
    if plus:
        few_labels.finish(tagger, job, config)
    for own in jobs:  # Not before: a resumed ensemble starts each member from its source's model.
        source_model.discard(own)
    return tagger


def _fit_member(job: Job, config: NeuralConfig, start: Start) -> NeuralTagger:
    method = NEURAL_METHODS[job.method]
    if not job.source:  # A transfer model is being adapted to a target alone.
        method = method.on_target_alone()
    if start.network or not method.source_first:
        return fit_network(job, config, method, start)
    first = source_model.fit(job, config, NEURAL_METHODS["in_domain"], start)
    tagger = fit_network(job, config, method, Start(start.context, network=first.network, crfs=()))
    tagger.summary |= {
        "embeddings": first.summary["embeddings"],
        "source_dev": first.summary["dev"],
    }
    return tagger
