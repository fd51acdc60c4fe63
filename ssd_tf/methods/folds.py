"""Models that are each tried on text that they did not see: folds, a learning curve, the audit."""

from __future__ import annotations

import dataclasses
import functools
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from seqtag.evaluation import outcomes
from seqtag.evaluation.outcomes import Outcome
from seqtag.system import crew
from seqtag.system.checkpoint import Checkpoint, Stages, fingerprint
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from seqtag.text import schemes
from seqtag.text.corpus import documents_of
from seqtag.text.sentence import Entity, Sentence, tags_of
from ssd_tf.methods import single
from ssd_tf.methods.plan import Plan
from ssd_tf.methods.runs import Run

logger = logging.getLogger(__name__)

PREDICTIONS = "trials.safetensors"


class Trial(NamedTuple):
    """A `job` to train, and the sentences that are `held_out` of it. Its `name` is its own."""

    name: str
    job: Job
    held_out: Sequence[Sentence]


def run_of(
    trial: Trial, plan: Plan, use: Callable[[Tagger | None], Any], with_dev: bool = True
) -> Run:
    """Trains the trial's tagger, and gives it to `use`. It is None if every label is held out.

    Args:
        with_dev: Whether a method that chooses something on dev holds out a dev set of its own.
    """

    def work(job: Job, plan: Plan) -> Any:
        if len(schemes.tag_set(tags_of(job.labelled))) < 2:
            return use(None)
        tagger = (single.fit_with_dev if with_dev else single.fit)(job, plan)
        with tagger.caching(job.places.feature_cache):
            return use(tagger)

    return Run(trial.job, plan, work)


class Comparison:
    """What each trial's tagger finds in its held-out text. The work resumes from `folder`."""

    def __init__(self, trials: Sequence[Trial], plan: Plan, folder: Path) -> None:
        jobs = (part for trial in trials for part in (*trial.job.labelled_content(), trial.name))
        first = trials[0].job
        held_out = [[[s.tokens, s.tags] for s in trial.held_out] for trial in trials]
        rest = [held_out, dict(first.label_map), [s.tokens for s in first.unlabelled]]
        run = fingerprint([*jobs, *rest, *plan.identity(first.method)])
        self._trials, self._plan = [_kept_in(folder, trial) for trial in trials], plan
        self._stages = Stages(Checkpoint(folder / PREDICTIONS, run))
        if self.done:
            logger.info("%d of the %d runs are done already", self.done, len(trials))

    @property
    def done(self) -> int:
        """How many of the trials have ended."""
        return len(self._stages.facts)

    def runs(self) -> list[Run]:
        """Those that are left to make."""
        left = (trial for trial in self._trials if trial.name not in self._stages.facts)
        return [run_of(x, self._plan, functools.partial(self._predict, x)) for x in left]

    def outcomes(self) -> list[list[Outcome]]:
        """Each trial's, once the `runs` are made."""
        return [_outcomes(trial, self._stages.facts[trial.name]) for trial in self._trials]

    def _predict(self, trial: Trial, tagger: Tagger | None) -> None:
        documents = documents_of(trial.held_out)
        found = (
            (d.entities for d in tagger.predict(documents)) if tagger else ([] for _ in documents)
        )
        crew.tell(self._keep, trial, [[dataclasses.astuple(e) for e in each] for each in found])

    def _keep(self, trial: Trial, found: list[list[Any]]) -> None:
        self._stages.facts[trial.name] = found
        self._stages.save({})
        trial.job.places.discard()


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
