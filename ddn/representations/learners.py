"""The first stage of each feature method: what it learns before any CRF is trained."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import numpy as np

from ddn.config import FeatureConfig
from ddn.hmm import HMM
from ddn.network import DDN
from ddn.representations import projection
from ddn.representations.contrastive import ContrastiveChain
from ddn.representations.parts_of_speech import POS, as_pos, has_pos
from ddn.representations.representation import Representation, numbered
from seqtag.system import threads
from seqtag.system.checkpoint import Stages
from seqtag.system.curves import Curves
from seqtag.system.progress import Progress
from seqtag.tagging.job import Job
from seqtag.text.privacy import keepable_words
from seqtag.text.sentence import Sentence, tags_of

_STATE_MODELS = {"hmm": HMM, "ddn": DDN, "sem_crf": HMM, "plain_sem": ContrastiveChain}


def learn(job: Job, config: FeatureConfig, stages: Stages) -> Representation:
    """The representation of `job.method`, with no word that it may not keep."""
    learned = _learn(job, config, stages)
    if learned == Representation() or (words := keepable(job, config)) is None:
        return learned
    states = [model._restricted(words) for model in learned.states]
    return Representation(states, learned.projection and learned.projection.restricted(words))


def keepable(job: Job, config: FeatureConfig) -> set[str] | None:
    """The words that a model of `job` may hold, or None if it may hold all."""
    text = [*job.unlabelled_source, *job.unlabelled]
    if config.keep_rare_words or not text:
        return None
    return keepable_words(text, [*job.source, *job.target])


def _learn(job: Job, config: FeatureConfig, stages: Stages) -> Representation:
    if job.method in _STATE_MODELS:
        count = config.n_models if job.method == "sem_crf" else 1
        return Representation([_states(job, config, stages, index) for index in range(count)])
    if job.method not in ("scl", "aso"):
        return Representation()
    source, target = [*job.source, *job.unlabelled_source], [*job.target, *job.unlabelled]
    domains = [source, target] if job.method == "scl" and source else [target]
    text = [[sentence.tokens for sentence in domain] for domain in domains]
    return Representation((), projection.fit(text, config, job.seed, job.places.progress))


def _states(job: Job, config: FeatureConfig, stages: Stages, index: int) -> HMM:
    """A state model, learned from all the text and the first corpus's labels."""
    model = _STATE_MODELS[job.method](
        random_state=np.random.RandomState([job.seed, index]) if index else job.seed,
        n_jobs=job.jobs or threads.useful_threads(),
        scheduler=job.scheduler,
    )
    contrastive = isinstance(model, ContrastiveChain)
    settings = dataclasses.asdict(config)
    settings["n_iter"] = total = config.contrastive_passes if contrastive else config.n_iter
    model.set_params(**{name: settings[name] for name in model.get_params() if name in settings})
    labelled: Sequence[Sentence] = job.source or job.target
    text = [*(job.target if job.source else ()), *job.unlabelled_source, *job.unlabelled]
    if config.state_labels == POS and has_pos(labelled):
        labelled = as_pos(labelled)

    task = "contrastive estimation" if contrastive else numbered("EM", index)
    prefix, curve = numbered("em", index), stages.facts.setdefault(numbered("curve", index), [])
    scalar, saved = f"{prefix}/log_likelihood", stages.under(prefix)
    curves = Curves(
        None if index else job.places.log_dir, [(i, {scalar: x}) for i, x in enumerate(curve, 1)]
    )
    job.places.progress(Progress(task, len(curve), total))
    for value in model._iterate(labelled, tags_of(labelled), text, saved or None):
        curve.append(value)
        curves.add(len(curve), {scalar: value})
        stages.save({f"{prefix}/{name}": array for name, array in model._state().items()})
        job.places.progress(Progress(task, len(curve), total, f"log-likelihood {value:.4f}"))
    job.places.progress(Progress(task, len(curve), len(curve), f"log-likelihood {curve[-1]:.4f}"))
    return model
