"""The score against the amount of labelled data, from nested subsets of the target."""

from __future__ import annotations

import contextlib
import dataclasses
import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from ddn.config import FEATURE_METHODS
from seqtag.corpora import splits
from seqtag.system.checkpoint import Checkpoint, Stages, discard, fingerprint
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, Progress, ignore
from seqtag.system.settings import DEFAULT_PRESET
from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.places import Places
from seqtag.tagging.tagger import Tagger
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of
from ssd_tf import api, validation
from ssd_tf.config.methods import AUTO
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.labelling.learning_curve_scores import Curve, Trial, summarise
from ssd_tf.validation import Labelled

logger = logging.getLogger(__name__)

_SAMPLES, _FOLDS = 3, 5
_FEWEST_SENTENCES = 10  # In the smallest subset.
_PREDICTIONS = "predictions.safetensors"
_RESOURCES = ("jobs", "scheduler")  # They change no result.


class _Sample(NamedTuple):
    """Nested `subsets` to train on, smallest first, and the numbers of the sentences to score."""

    subsets: list[list[Sentence]]
    scored: Sequence[int]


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
    corpora = {"target": target, "dev": dev, "source": source}
    read: Any = {r: validation.corpus_of(r, c, options.get("language")) for r, c in corpora.items()}
    job = Job(options.get("method") or "the default method", **read)
    if not job.target:
        raise UserError("A learning curve needs labelled sentences: give a `target`.")
    drawn = _samples(job, points, samples, folds)
    gold, total = job.dev or job.target, sum(len(sample.subsets) for sample in drawn)
    trainer = _Trainer(job, options)
    with contextlib.ExitStack() as stack:
        folder = Path(work_dir or stack.enter_context(tempfile.TemporaryDirectory()))
        run = fingerprint([*trainer.identity(), total, len(drawn)])
        done = Stages(Checkpoint(folder / _PREDICTIONS, run))
        logger.info(
            "This makes %d runs: %s sentences, in each of %d %s.%s",
            total,
            ", ".join(str(size) for size in _sizes(drawn)),
            *(len(drawn), "samples" if job.dev else "folds"),
            f" {len(done.facts)} are done already." if done.facts else "",
        )
        trials = []
        for i, sample in enumerate(drawn):
            names = [f"sample{i + 1}-{len(subset)}" for subset in sample.subsets]
            for name, subset in zip(names, sample.subsets, strict=True):
                if name not in done.facts:
                    now = Progress("runs", len(done.facts), total)
                    places = Places(folder / f"{name}.safetensors", progress=_within(now, progress))
                    done.facts[name] = trainer.predict(
                        subset, [gold[j] for j in sample.scored], places
                    )
                    done.save({})
                    places.discard()
            trials.append(Trial(sample.scored, [done.facts[name] for name in names]))
        progress(Progress("runs", total, total))
        _clear(folder)
    return summarise(_sizes(drawn), tags_of(gold), trials)


def _clear(folder: Path) -> None:
    """Deletes the curve's own checkpoints, and the folder too unless something else is in it."""
    for file in [folder / _PREDICTIONS, *folder.glob("sample[0-9]*-[0-9]*")]:
        discard(file)
    with contextlib.suppress(OSError):
        folder.rmdir()


def _samples(job: Job, points: int, samples: int | None, folds: int | None) -> list[_Sample]:
    for name, value in {"points": points, "samples": samples, "folds": folds}.items():
        if value is not None and value < 2 and not (name == "folds" and job.dev):
            raise UserError(f"`{name}` must be 2 or more for a learning curve, not {value}.")
    pools: list[tuple[Sequence[Sentence], Sequence[int]]]
    if job.dev:
        validation.check_dev(job.dev, job.target)
        if schemes.tag_set(tags_of(job.dev)) == ["O"]:
            raise UserError("The dev set has no entity, so there is nothing to score.")
        pools = [(job.target, range(len(job.dev)))] * (samples or _SAMPLES)
        if folds:
            logger.warning("The curve is scored on the dev set, so `folds` is not used")
    else:
        parts = map(set, splits.folds(job.target, folds or _FOLDS))
        pools = [([s for i, s in enumerate(job.target) if i not in p], sorted(p)) for p in parts]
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
        shuffled = splits.sample(pool, len(pool), f"learning curve {i}")
        drawn.append(_Sample([shuffled[: len(pool) >> n] for n in reversed(halvings)], scored))
    return drawn


def _sizes(samples: Sequence[_Sample]) -> list[int]:
    """Folds can differ by a few sentences, so these are means."""
    by_size = zip(*(sample.subsets for sample in samples), strict=True)
    return [round(fmean(map(len, subsets))) for subsets in by_size]


def _within(runs: Progress, progress: OnProgress) -> OnProgress:
    """Reports a run's steps as a note on the count of runs."""
    progress(runs)
    return lambda now: progress(runs._replace(note=f"{now.task} {now.done}/{now.total}"))


@contextlib.contextmanager
def _no_warning_about_dev() -> Iterator[None]:
    """The tenth that a method holds out of a tiny subset may have no entity. It is not our dev."""

    def wanted(record: logging.LogRecord) -> bool:
        return record.funcName != validation.check_dev.__name__

    validation.logger.addFilter(wanted)
    try:
        yield
    finally:
        validation.logger.removeFilter(wanted)


class _Trainer:
    """Trains on any subset of a job's target, with what does not depend on the subset done once.

    Every run has the same seed, source and cache, and so can use the same model of the source.
    """

    def __init__(self, job: Job, options: dict[str, Any]) -> None:
        options = {name: list(x) if isinstance(x, Iterator) else x for name, x in options.items()}
        self._options = options
        if isinstance(options.get("init_from"), str | os.PathLike):
            options["init_from"] = api.load(options["init_from"])
        self._cache = Path(options.pop("cache_dir", None) or Places().feature_cache)
        self._label_map = validation.label_map_of(options.pop("label_map", None), job, True)
        job = dataclasses.replace(job, label_map=self._label_map)
        names = validation.gazetteer_of(options.pop("gazetteer", None), job)
        self._names = [entry for each in names.names.values() for entry in each] if names else []
        self._job = dataclasses.replace(job, source=self._source(job))

    def _source(self, job: Job) -> Sequence[Sentence]:
        """A network keeps the part of a large source that is nearest to its target."""
        options, start = self._options, self._options.get("init_from")
        method = start.method if start else options.get("method") or "multi_plus"
        if not job.source or method in (*FEATURE_METHODS, AUTO):
            return job.source
        from ssd_tf.training.preparation import capped_source

        settings = {name: options[name] for name in NeuralConfig.names() if name in options}
        preset = options.get("preset", DEFAULT_PRESET)
        config = api.config_for(method, preset, settings, start, options.get("encoder"))
        assert isinstance(config, NeuralConfig)
        return capped_source(job, config)

    def identity(self) -> list[Any]:
        """All that decides the runs' results, as JSON data."""
        options = {
            name: repr(value.summary if isinstance(value, Tagger) else value)
            for name, value in self._options.items()
            if name not in _RESOURCES
        }
        return [*self._job.labelled_content(), options, self._label_map, self._names]

    def predict(
        self, subset: Sequence[Sentence], text: Sequence[Sentence], places: Places
    ) -> list[list[str]]:
        """The tags that a model of `subset` gives `text`."""
        tags = schemes.tag_set(tags_of(subset))
        if len(tags) == 1:  # There is nothing to learn.
            return [tags * len(sentence) for sentence in text]
        # `train` refuses a map or a gazetteer that is only of types which the subset lacks.
        types = set(schemes.types(tags))
        label_map = {a: b for a, b in self._label_map.items() if a in types or a == b}
        names = [entry for entry in self._names if entry[1] in types or entry[1] in label_map]
        with _no_warning_about_dev():
            tagger = api.train(
                **self._options,
                cache_dir=self._cache,
                source=self._job.source or None,
                target=subset,
                label_map=label_map,
                gazetteer=names or None,
                folds=0,
                calibrate=False,
                checkpoint=places.checkpoint,
                progress=places.progress,
            )
        with tagger.caching(self._cache):
            return tagger.tag(text)
