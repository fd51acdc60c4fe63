"""What a neural run needs before its network: its context."""

from __future__ import annotations

import dataclasses
import itertools

from ddn.config import FeatureConfig, StateSettings
from ddn.representations.representation import Representation
from seqtag.migrations import checkpoints
from seqtag.system.checkpoint import Checkpoint, Stages, fingerprint
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import WINDOW
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.config.usage import STATES_METHOD
from ssd_tf.model.context import Context, open_encoder


def context_for(
    job: Job, config: NeuralConfig, encoder: str | None, states: FeatureConfig
) -> Context:
    """Opens the `encoder`, and learns states of any unlabelled text as `states` sets them."""
    return Context(open_encoder(config, encoder), _states(job, states) if job.unlabelled else None)


def _states(job: Job, config: FeatureConfig) -> Representation:
    from ddn.representations import learners

    own = dataclasses.replace(job, method=STATES_METHOD, places=job.places.part("states"))

    def stages(*settings: object) -> Stages:
        text = (sentence.tokens for sentence in (*job.unlabelled_source, *job.unlabelled))
        given = itertools.chain(job.labelled_content()[1:], text, settings)
        file = own.places.checkpoint
        return Stages(Checkpoint(file, fingerprint(given) if file else ""))

    counted = config.that_matter(STATES_METHOD).items()
    own_settings = {name: x for name, x in counted if name in StateSettings.names()}
    begun, config = checkpoints.states(stages, config, own_settings)
    return learners.learn(own, config, begun)


def prepare_features(job: Job, context: Context) -> None:
    """Fills the cache, so that no method's time goes on what all of them need."""
    if context.encoder and not context.encoder.variables:
        sentences = (*job.target, *job.dev, *job.near_source)
        text = [sentence.tokens[:WINDOW] for sentence in sentences]
        context.encoder.features(text, job.places.feature_cache, job.places.progress)


def identity(method: str, config: NeuralConfig, context: Context) -> list[object]:
    """The settings and the context, to tell a run from another."""
    encoder = [context.encoder.record["digest"]] if context.encoder else []
    settings = config.that_matter(method, encoder=context.encoder)
    pieces = [context.pieces.table] if context.pieces else []
    return [settings, *encoder, *(model.transitions_ for model in context.states.states), *pieces]
