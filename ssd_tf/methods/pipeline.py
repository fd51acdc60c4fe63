"""From a checked job to a tagger that is scored and calibrated on text that it did not see."""

from __future__ import annotations

import contextlib
import dataclasses
import logging
import tempfile
from itertools import chain
from pathlib import Path
from typing import Any

from seqtag.corpora import splits
from seqtag.evaluation import significance
from seqtag.evaluation.calibration import guesses_of
from seqtag.evaluation.outcomes import Outcome, is_span_task
from seqtag.evaluation.scores import known_words, main_metric, scores_of
from seqtag.system.checkpoint import discard_folder
from seqtag.system.errors import UserError
from seqtag.tagging.calibrator import Calibrator
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from seqtag.tagging.trained_on import TrainedOn
from seqtag.text.sentence import tags_of
from ssd_tf import validation
from ssd_tf.config.methods import AUTO, FEW_SENTENCES
from ssd_tf.methods import folds, runs, single
from ssd_tf.methods.plan import Plan

logger = logging.getLogger(__name__)

_DEFAULT_FOLDS = 3


def fit(job: Job, plan: Plan) -> Tagger:
    """Trains the job's method, and scores it on its dev set, a held-out part or folds."""
    if job.method == AUTO and not TrainedOn().with_(job.labelled).lacks_most_of(job.dev):
        job = dataclasses.replace(job, dev=())  # It would choose whatever remembers best.
    count = _folds(job, plan)
    if not count and (single.needs_dev(job) or (plan.folds is None and not job.dev)):
        job = _with_dev(job, plan)
    job = single.prepared(job, plan, many_runs=bool(count))
    calibrating = plan.calibrate and is_span_task(tags_of(job.labelled))
    dev_is_new = single.trained_on(job, plan).lacks_most_of(job.dev)
    trials = _trials(job, count) if count else []
    if calibrating and not trials and not dev_is_new:
        trials = _calibrating_trials(job)

    job = _with_dev(job, plan) if single.needs_dev(job) else job
    whole = runs.Run(job, plan, single.fit)
    if trials:
        tagger, compared = _fit_with(trials, plan.for_part(1 - 1 / count) if count else plan, whole)
    else:
        [tagger], compared = runs.results([whole]), []

    if count:
        tagger.summary["cross_validation"] = _pooled(compared)
    with tagger.caching(job.places.feature_cache):
        pooled = tagger.summary.get("cross_validation", {}).get("scores")
        tagger.summary["dev"] = tagger.evaluate(job.dev) if job.dev else pooled
        if calibrating and dev_is_new:  # It is of this very model, unlike any folds.
            tagger.calibrate(job.dev)
        elif calibrating:
            unseen = chain.from_iterable(map(_unseen, trials, compared))
            tagger.calibrator = Calibrator.fit(guesses_of(unseen))
    return tagger


def _fit_with(
    trials: list[folds.Trial], plan: Plan, whole: runs.Run
) -> tuple[Tagger, list[list[Outcome]]]:
    """The tagger of the `whole` run, and the outcomes of the trials, which follow `plan`."""
    kept = whole.job.places.part("folds").checkpoint
    with contextlib.ExitStack() as stack:
        folder = kept or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        trials = [trial._replace(job=_sharing(trial.job, folder)) for trial in trials]
        comparison = folds.Comparison(trials, plan, folder)
        whole = whole._replace(job=_sharing(whole.job, folder))
        tagger = runs.results([*comparison.runs(), whole])[-1]
    if kept:
        discard_folder(kept)
    return tagger, comparison.outcomes()


def _with_dev(job: Job, plan: Plan) -> Job:
    """This dev set is checked, as it gives the reported score. A trial's own gives none."""
    job = single.with_dev(job, plan)
    validation.check_dev(job.dev, job.labelled)
    return job


def _folds(job: Job, plan: Plan) -> int:
    if plan.folds is not None or job.dev or single.needs_dev(job):
        return plan.folds or 0
    if len(job.target) >= FEW_SENTENCES or len(splits.folds(job.target, 2)) < 2:
        return 0
    logger.info(
        "With no dev set, the model trains on all %d sentences, and %d more runs score it by "
        "cross-validation. Set `folds` to 0 to skip the score.",
        *(len(job.target), _DEFAULT_FOLDS),
    )
    return _DEFAULT_FOLDS


def _trials(job: Job, count: int) -> list[folds.Trial]:
    parts = splits.folds(job.labelled, count)
    if len(parts) < 2:
        role = "target" if job.target else "source"
        raise UserError(f"The {role} has only one distinct sentence, which is too few to score.")
    trials = []
    for i, part in enumerate(parts, 1):
        places = job.places.part(f"fold{i}").titled(f"fold {i} of {len(parts)}: {{}}")
        rest, held_out = splits.split(job.labelled, part)
        own = dataclasses.replace(job.on(rest), places=places)
        trials.append(folds.Trial(f"fold{i}-of-{len(parts)}", own, held_out))
    return trials


def _calibrating_trials(job: Job) -> list[folds.Trial]:
    """The fewest runs that leave out enough to show how far the confidences can be trusted."""
    if len(splits.folds(job.labelled, 2)) < 2:
        return []
    if len(job.labelled) < FEW_SENTENCES:  # Any one part of them would be too few documents.
        logger.info("Two more runs, each on half of the sentences, calibrate the model")
        return _trials(job, 2)
    rest, held_out = splits.hold_out(job.labelled)
    logger.info("One more run, without %d of the sentences, calibrates the model", len(held_out))
    places = job.places.part("calibration").titled("calibration: {}")
    return [folds.Trial("calibration", dataclasses.replace(job.on(rest), places=places), held_out)]


def _sharing(job: Job, folder: Path) -> Job:
    """The trials and the final run share a model of the source through the cache."""
    places = job.places
    shared = dataclasses.replace(
        places, cache=places.cache or folder, features=places.feature_cache
    )
    return dataclasses.replace(job, places=shared)


def _unseen(trial: folds.Trial, compared: list[Outcome]) -> list[Outcome]:
    return TrainedOn().with_([*trial.job.target, *trial.job.source]).unseen(compared)


def _pooled(compared: list[list[Outcome]]) -> dict[str, Any]:
    every = list(chain.from_iterable(compared))
    scores = scores_of(every, known_words(outcome.sentence for outcome in every))
    return {
        "folds": len(compared),
        "metric": main_metric(scores),
        "scores": scores,
        "interval": list(significance.bootstrap_interval(every)),
    }
