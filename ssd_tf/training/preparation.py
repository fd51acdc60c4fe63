"""What a neural run needs before its network: its share of the source, and its context."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Sequence

from ddn.config import FeatureConfig
from seqtag.corpora.nearest import nearest
from seqtag.system.checkpoint import Checkpoint, Stages, fingerprint
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import WINDOW
from seqtag.text.sentence import Sentence
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.model.context import Context, open_encoder


def context_for(job: Job, config: NeuralConfig, encoder: str | None) -> Context:
    """Opens the `encoder`, and learns the states of the job's unlabelled text."""
    opened = open_encoder(config, encoder)
    if not job.unlabelled:
        return Context(opened)
    from ddn.representations import learners

    file = job.checkpoint and job.checkpoint.with_suffix(".states")
    text = (sentence.tokens for sentence in (*job.unlabelled_source, *job.unlabelled))
    run = fingerprint(itertools.chain(job.labelled_content()[1:], text)) if file else ""
    states_job = dataclasses.replace(
        job, method="ddn", log_dir=job.log_dir and job.log_dir / "states"
    )
    return Context(
        opened, learners.learn(states_job, FeatureConfig(), Stages(Checkpoint(file, run)))
    )


def prepare_features(job: Job, context: Context) -> None:
    """Fills the cache, so that no method's time goes on what all of them need."""
    if context.encoder and not context.encoder.variables:
        sentences = (*job.target, *job.dev, *job.source)
        text = [sentence.tokens[:WINDOW] for sentence in sentences]
        context.encoder.features(text, job.feature_cache, job.progress)


def capped_source(job: Job, config: NeuralConfig) -> Sequence[Sentence]:
    """The source, or as much of it as the settings keep."""
    if not 0 < config.source_sentences < len(job.source):
        return job.source
    return nearest(job.source, [*job.target, *job.unlabelled] or job.dev, config.source_sentences)


def identity(method: str, config: NeuralConfig, context: Context) -> list[object]:
    """The settings and the context, to tell a run from another."""
    encoder = [context.encoder.located.digest] if context.encoder else []
    settings = config.that_matter(method, encoder=context.encoder)
    return [settings, *encoder, *(model.transitions_ for model in context.states.states)]
