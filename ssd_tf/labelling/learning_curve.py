"""The score against the amount of labelled data, from nested subsets of the target."""

from __future__ import annotations

import contextlib
import dataclasses
import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from seqtag.corpora import splits
from seqtag.migrations import checkpoints
from seqtag.system.checkpoint import discard_folder
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, Progress, ignore
from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.places import Places
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of
from ssd_tf.api import request_for
from ssd_tf.corpora import Labelled
from ssd_tf.labelling.learning_curve_scores import Curve, summarise
from ssd_tf.methods import folds as held_out
from ssd_tf.methods import runs, single
from ssd_tf.methods.plan import Plan

logger = logging.getLogger(__name__)

_SAMPLES, _FOLDS = 3, 5
_FEWEST_SENTENCES = 10  # In the smallest subset.
_FILES = (held_out.PREDICTIONS, "run[0-9]*-[0-9]*", *checkpoints.CURVE_FILES)


class _Sample(NamedTuple):
    """Nested `subsets` to train on, smallest first, and the sentences to score."""

    subsets: list[list[Sentence]]
    scored: Sequence[Sentence]


def learning_curve(
    *,
    target: Labelled,
    dev: Labelled = None,
    source: Labelled = None,
    points: int = 4,
    samples: int | None = None,
    folds: int | None = None,
    work_dir: PathLike | None = None,
    progress: OnProgress = ignore,
    **options: Any,
) -> Curve:
    """Trains on all of the target, on half of that, and so on, and scores each model.

    Args:
        dev: The sentences to score on. No model sees them, even to choose a step.
        points: The most sizes to try. None has fewer than ten sentences.
        samples: With `dev`, how many times the subsets are drawn; by default 3.
        folds: Without `dev`, how many parts of the target are held out in turn; by default 5.
        work_dir: A folder to keep progress in. The same call resumes from it.
        **options: Other arguments of `ssd_tf.train`.

    Example:
        >>> labelled = [
        ...     seqtag.Sentence([f"Ada{i}", "left", f"Oslo{i}"], ["B-PER", "O", "B-LOC"])
        ...     for i in range(40)
        ... ]
        >>> curve = learning_curve(target=labelled, folds=2, method="crf", preset="smoke")
        >>> curve.sentences, curve.overall.gain
        ([10, 20], Estimate(value=0.0, low=0.0, high=0.0))
    """
    if target is None:
        raise UserError("A learning curve needs labelled sentences: give a `target`.")
    request = request_for(target=target, dev=dev, source=source, **options)
    with contextlib.ExitStack() as stack:
        folder = Path(work_dir or stack.enter_context(tempfile.TemporaryDirectory()))
        files = [file for pattern in _FILES for file in folder.glob(pattern)]
        with checkpoints.defaults_of(files, folder / checkpoints.MARK) as way:
            job, plan = request.checked(way)
            curve = _curve(job, plan, _samples(job, points, samples, folds), folder, progress)
        discard_folder(folder, _FILES)
    return curve


def _curve(job: Job, plan: Plan, drawn: list[_Sample], folder: Path, progress: OnProgress) -> Curve:
    total, same_gold = sum(len(sample.subsets) for sample in drawn), bool(job.dev)
    logger.info(
        "This makes %d runs: %s sentences, in each of %d %s.",
        total,
        ", ".join(str(size) for size in _sizes(drawn)),
        *(len(drawn), "samples" if same_gold else "folds"),
    )
    # Every run has the same seed, source and cache, and so can use the same model of the source.
    places = Places(cache=job.places.feature_cache, progress=progress)
    job = single.prepared(dataclasses.replace(job, places=places), plan, many_runs=True)

    def report(now: Progress) -> None:
        """A run's steps are a note on the count of runs."""
        progress(Progress("runs", comparison.done, total, f"{now.task} {now.done}/{now.total}"))

    job = dataclasses.replace(job, dev=(), places=dataclasses.replace(job.places, progress=report))
    trials = [
        held_out.Trial(f"run{i}-{len(subset)}", job.on(subset), sample.scored)
        for i, sample in enumerate(drawn, 1)
        for subset in sample.subsets
    ]
    comparison = held_out.Comparison(trials, plan, folder)
    runs.results(comparison.runs())
    compared = iter(comparison.outcomes())
    progress(Progress("runs", total, total))
    by_sample = [[next(compared) for _ in sample.subsets] for sample in drawn]
    return summarise(_sizes(drawn), by_sample, same_gold)


def _samples(job: Job, points: int, samples: int | None, folds: int | None) -> list[_Sample]:
    for name, value in {"points": points, "samples": samples, "folds": folds}.items():
        if value is not None and value < 2 and not (name == "folds" and job.dev):
            raise UserError(f"`{name}` must be 2 or more for a learning curve, not {value}.")
    pools: list[tuple[Sequence[Sentence], Sequence[Sentence]]]
    if job.dev:
        if schemes.tag_set(tags_of(job.dev)) == ["O"]:
            raise UserError("The dev set has no entity, so there is nothing to score.")
        pools = [(job.target, job.dev)] * (samples or _SAMPLES)
        if folds:
            logger.warning("The curve is scored on the dev set, so `folds` is not used")
    else:
        pools = [
            splits.split(job.target, part) for part in splits.folds(job.target, folds or _FOLDS)
        ]
        if samples:
            logger.warning("With no dev set each fold is a sample, so `samples` is not used")
    least = min(len(pool) for pool, _ in pools)
    halvings = [n for n in range(min(points, least)) if least >> n >= _FEWEST_SENTENCES]
    if len(halvings) < 2:
        raise UserError(
            f"A learning curve needs {2 * _FEWEST_SENTENCES} sentences to train on, but has only "
            f"{least}{'' if job.dev else ' once a fold is held out'}. Label more."
        )
    drawn = []
    for i, (pool, scored) in enumerate(pools):
        shuffled = splits.shuffled(pool, f"learning curve {i}")
        drawn.append(_Sample([shuffled[: len(pool) >> n] for n in reversed(halvings)], scored))
    return drawn


def _sizes(samples: Sequence[_Sample]) -> list[int]:
    """Folds can differ by a few sentences, so these are means."""
    by_size = zip(*(sample.subsets for sample in samples), strict=True)
    return [round(fmean(map(len, subsets))) for subsets in by_size]
