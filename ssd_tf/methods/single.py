"""One run of a job's method. Its family is imported only when it is needed."""

from __future__ import annotations

import copy
import dataclasses
import functools
import logging

from seqtag.corpora.nearest import nearest
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from seqtag.tagging.trained_on import TrainedOn
from ssd_tf.config.methods import AUTO, NEURAL_METHODS
from ssd_tf.config.spans import SPANS
from ssd_tf.methods import adapting
from ssd_tf.methods.plan import Plan
from ssd_tf.ops import forks

logger = logging.getLogger(__name__)


def needs_dev(job: Job) -> bool:
    """Whether the method chooses something on dev, and has no dev set."""
    method = NEURAL_METHODS.get(job.method)
    return not (job.dev or job.method == SPANS or (method and method.few_labels))


def with_dev(job: Job, plan: Plan) -> Job:
    """The job with about a tenth of its labelled sentences as its dev set."""
    rest, held_out = plan.way.hold_out(job.labelled)
    logger.info("With no dev set given, %d training sentences are held out", len(held_out))
    return dataclasses.replace(job.on(rest), dev=held_out)


def prepared(job: Job, plan: Plan, many_runs: bool = False) -> Job:
    """The job with what all its runs share: a network's part of the source, and int8 features."""
    if plan.neural:
        most = plan.neural.source_sentences
    elif plan.spans:
        most = plan.spans.span_source_sentences
    else:
        return job
    forks.refuse_if_forked()
    from ssd_tf.ops import device

    logger.info("Training on the %s", device.name())
    device.warn_of_unusable_gpu()
    near = job.source
    if 0 < most < len(near):
        like = [*job.target, *job.unlabelled] or job.dev or near
        near = nearest(near, like, most)
    # Each run learns any states anew, and would take long over all of the source.
    source = near if many_runs and job.target and job.method != AUTO else job.source
    job = dataclasses.replace(job, source=source, near_source=near)
    if plan.neural and plan.neural.int8_features:
        from ssd_tf.training import int8_features

        encoder = plan.start.summary.get("encoder") if plan.start else plan.encoder
        job = int8_features.cached(job, plan.neural, encoder)
    return job


def trained_on(job: Job, plan: Plan) -> TrainedOn:
    """The labelled sentences that the tagger of a `prepared` job will have learnt from."""
    method, source = NEURAL_METHODS.get(job.method), job.source
    if job.method == SPANS:
        source = job.near_source
    elif method and not (job.unlabelled and job.target):  # States learn from all of the source.
        source = job.near_source if method.needs_source or not job.target else ()
    before = plan.start and plan.start.trained_on
    return (before or TrainedOn()).with_([*job.target, *source])


def fit(job: Job, plan: Plan) -> Tagger:
    """The tagger of a `prepared` job, not yet calibrated."""
    start = plan.start
    if start and start.gazetteer:  # Its list is weighed anew, and must not count twice.
        start = copy.copy(start)
        start.gazetteer = None
    if start and plan.goes_on and job.method != SPANS:
        tagger = adapting.fit(job, plan, start, functools.partial(_fit_method, start=start))
    else:
        tagger = _fit_method(job, plan, start)
    tagger.splitting, tagger.trained_on = job.splitting, trained_on(job, plan)
    tagger.gazetteer = plan.gazetteer and plan.gazetteer.weighed_on(job.labelled)
    return tagger


def fit_with_dev(job: Job, plan: Plan) -> Tagger:
    """`fit`, having held out a dev set if the method needs one."""
    return fit(with_dev(job, plan) if needs_dev(job) else job, plan)


def _fit_method(job: Job, plan: Plan, start: Tagger | None) -> Tagger:
    if plan.spans and job.method == SPANS:
        from ssd_tf.methods.spans import training as span_training

        return span_training.fit(job, plan.spans, plan.encoder, start)
    if plan.neural is None:
        from ddn.tagger import training as feature_training

        return feature_training.fit(job, plan.feature, start)
    from ssd_tf.methods import auto, neural
    from ssd_tf.training import preparation

    if job.method == AUTO:
        return auto.Search(job, plan, plan.neural).run()
    own = job if job.target else dataclasses.replace(job, unlabelled=())
    context = (
        None if start else preparation.context_for(own, plan.neural, plan.encoder, plan.feature)
    )
    return neural.fit(own, plan.neural, plan.embeddings, start, context)
