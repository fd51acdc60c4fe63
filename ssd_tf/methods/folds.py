"""Models that are each tried on text that they did not see: folds, a learning curve, the audit."""

from __future__ import annotations

import dataclasses
import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from seqtag.evaluation import outcomes
from seqtag.evaluation.outcomes import Outcome
from seqtag.system.checkpoint import Checkpoint, Stages, fingerprint
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from seqtag.text import schemes
from seqtag.text.corpus import documents_of
from seqtag.text.sentence import Entity, Sentence, tags_of
from ssd_tf.methods import single
from ssd_tf.methods.plan import Plan

logger = logging.getLogger(__name__)

PREDICTIONS = "trials.safetensors"


class Trial(NamedTuple):
    """A `job` to train, and the sentences that are `held_out` of it. Its `name` is its own."""

    name: str
    job: Job
    held_out: Sequence[Sentence]


def taggers(
    trials: Sequence[Trial], train: Callable[[Job], Tagger]
) -> Iterator[tuple[Trial, Tagger | None]]:
    """Each trial with its tagger. It has none if every label is in the part that is held out."""
    for trial in trials:
        if len(schemes.tag_set(tags_of(trial.job.labelled))) < 2:
            yield trial, None
            continue
        tagger = train(trial.job)
        with tagger.caching(trial.job.places.feature_cache):
            yield trial, tagger


def compared(trials: Sequence[Trial], plan: Plan, folder: Path) -> list[list[Outcome]]:
    """What each trial's tagger finds in its held-out text. The work resumes from `folder`."""
    jobs = (part for trial in trials for part in (*trial.job.labelled_content(), trial.name))
    first = trials[0].job
    held_out = [[[s.tokens, s.tags] for s in trial.held_out] for trial in trials]
    rest = [held_out, dict(first.label_map), [s.tokens for s in first.unlabelled]]
    run = fingerprint([*jobs, *rest, *plan.identity(first.method)])
    done = Stages(Checkpoint(folder / PREDICTIONS, run))
    if done.facts:
        logger.info("%d of the %d runs are done already", len(done.facts), len(trials))
    left = [_kept_in(folder, trial) for trial in trials if trial.name not in done.facts]
    for trial, tagger in taggers(left, lambda job: single.fit_with_dev(job, plan)):
        documents = documents_of(trial.held_out)
        found = (
            (d.entities for d in tagger.predict(documents)) if tagger else ([] for _ in documents)
        )
        done.facts[trial.name] = [[dataclasses.astuple(e) for e in each] for each in found]
        done.save({})
        trial.job.places.discard()
    return [_outcomes(trial, done.facts[trial.name]) for trial in trials]


def _kept_in(folder: Path, trial: Trial) -> Trial:
    places = dataclasses.replace(trial.job.places, checkpoint=folder / f"{trial.name}.safetensors")
    return trial._replace(job=dataclasses.replace(trial.job, places=places))


def _outcomes(trial: Trial, found: list[list[Any]]) -> list[Outcome]:
    gold = list(documents_of(trial.held_out))
    predicted = [
        document.split(trial.job.splitting).changed(entities=[Entity(*each) for each in own])
        for document, own in zip(gold, found, strict=True)
    ]
    return outcomes.of_documents(gold, predicted)[0]
