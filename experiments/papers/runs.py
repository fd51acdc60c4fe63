"""One run of an experiment: train, score the test set once, and fill the run's folder."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
import platform
import re
import time
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import seqtag
import ssd_tf
from ddn.config import FEATURE_METHODS
from experiments.cli import console
from experiments.papers import peeking, state_report
from experiments.papers.tasks import DataSpec, Task
from flags import flagfiles
from flags.overwriting import GivenPath
from seqtag.evaluation.correctness import Correctness
from seqtag.evaluation.outcomes import is_span_task, of_tags
from seqtag.evaluation.scores import main_metric
from seqtag.system import atomic
from seqtag.system.checkpoint import fingerprint
from seqtag.system.errors import UserError
from seqtag.system.settings import Settings
from seqtag.text.sentence import Sentence, tags_of
from ssd_tf.config import usage
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.request import config_for

RESULT_VERSION = 1
RESULT, FLAGS, MODEL, LOG = "result.json", "flags.txt", "model", "log.txt"
_LIBRARIES = (
    "tensorflow",
    "tensorflow-addons",
    "keras",
    "numpy",
    "scikit-learn",
    "python-crfsuite",
)


@dataclasses.dataclass(frozen=True)
class RunSpec:
    """Everything that decides a run. Commands and grids both build these."""

    data: DataSpec
    method: str
    config: Settings
    preset: str
    seed: int
    output_dir: Path

    @property
    def task(self) -> Task:
        """The data that its method gets."""
        return self.data.tasks[self.method]

    @property
    def changes(self) -> dict[str, Any]:
        """The settings that differ from its preset's."""
        usual = vars(config_for(self.method, self.preset, {}, encoder=self.task.encoder))
        return {name: value for name, value in vars(self.config).items() if value != usual[name]}

    @functools.cached_property
    def folder(self) -> Path:
        """Runs that differ in any way get different folders, so that none replaces another."""
        settings = self.config.that_matter(self.method, encoder=self.task.encoder)
        cap = getattr(self.config, "source_sentences", 0) if self.task.source else 0
        key = fingerprint([settings, self.task.digest, *filter(None, [cap])])[:6]
        pair = "-".join(_slug(name) for name in (self.task.source_name, self.task.target_name))
        return self.output_dir / pair / f"{self.method}-{self.preset}-seed{self.seed}-{key}"

    def finished(self) -> Path | None:
        """The folder of this run if it has been made, which a run with no source shares."""
        pairs = f"*-{_slug(self.task.target_name)}"
        results = sorted(self.output_dir.glob(f"{pairs}/{self.folder.name}/{RESULT}"))
        return results[0].parent if results else None


class FinishedRun(NamedTuple):
    """A run's folder, its `result.json` and its table of states."""

    folder: Path
    result: dict[str, Any]
    states: list[list[object]]


def execute(
    spec: RunSpec, inputs: Iterable[GivenPath] = (), peek: bool = False, **resources: Any
) -> FinishedRun:
    """Makes the run, or resumes it.

    Args:
        inputs: What the command reads. If the run's own flagfile is among them, it is left alone.
        peek: Score the test set during training too, for the file of `experiments.papers.peeking`.
        resources: `ssd_tf.train`'s `jobs` and `scheduler`.
    """
    task, folder = spec.task, spec.folder
    if os.path.realpath(folder / FLAGS) not in (os.path.realpath(each.path) for each in inputs):
        _write_flags(spec)
    if spec.method in NEURAL_METHODS:
        console.import_tensorflow()
    console.logger.info("Training %s in %s", spec.method, folder)

    with atomic.alone(folder / "checkpoint.safetensors") as checkpoint:
        started, resumed = time.monotonic(), checkpoint.exists()
        with console.progress_bars() as progress:
            tagger = ssd_tf.train(
                source=task.source or None,
                target=task.target or None,
                # The papers read each sentence alone.
                dev=task.dev and [each.changed(document_number=0) for each in task.dev],
                unlabelled=task.unlabelled,
                unlabelled_source=task.unlabelled_source,
                method=spec.method,
                preset=spec.preset,
                seed=spec.seed,
                embeddings=task.embeddings,
                encoder=task.encoder,
                checkpoint=checkpoint,
                log_dir=folder / "tensorboard",
                cache_dir=spec.output_dir / "shared",
                progress=progress,
                calibrate=False,  # No table uses confidences.
                monitor=task.test if peek else None,
                **resources,
                **spec.changes | _as_published(spec.method),
            )
        peeked = tagger.summary.pop("monitored", None)  # So that no table can show it.
        tagger.save(folder / MODEL, overwrite=True)
        with tagger.caching(spec.output_dir / "shared"):
            predicted = tagger.tag(task.test)
        seqtag.write(task.test, folder / "test_gold.conll")
        answers = (Sentence(s.tokens, tags) for s, tags in zip(task.test, predicted, strict=True))
        seqtag.write(answers, folder / "test_predictions.conll")
        _write_seqeval_report(tags_of(task.test), predicted, folder / "test_seqeval.txt")
        states = state_report.write(tagger, task, folder)
        result = _result(spec, tagger, predicted)
        result |= {"resumed": resumed, "seconds": round(time.monotonic() - started, 1)}
        metric = main_metric(result["test"])
        if peeked:
            peeking.write(folder, peeked, result["test"][metric])
        atomic.write_text(folder / RESULT, json.dumps(result, indent=1) + "\n")
        checkpoint.unlink(missing_ok=True)
    console.logger.info("Test %s of %s: %.2f", metric, spec.method, result["test"][metric])
    return FinishedRun(folder, result, states)


def _as_published(method: str) -> dict[str, Any]:
    """The DDN paper's methods learn from every word of its corpora, which are public."""
    is_used = method in FEATURE_METHODS and "keep_rare_words" in usage.settings_used(method)
    return {"keep_rare_words": True} if is_used else {}


def _write_seqeval_report(gold: list[list[str]], predicted: list[list[str]], file: Path) -> None:
    """The field's usual scorer, so that a reader need not take our own on trust."""
    if is_span_task(gold):
        from seqeval.metrics import classification_report  # Slow to import.

        atomic.write_text(file, classification_report(gold, predicted, digits=4, zero_division=0))


def _result(spec: RunSpec, tagger: ssd_tf.Tagger, predicted: list[list[str]]) -> dict[str, Any]:
    task = spec.task
    return {
        "format_version": RESULT_VERSION,
        "command": task.command,
        "method": spec.method,
        "source": task.source_name,
        "target": task.target_name,
        "seed": spec.seed,
        "preset": spec.preset,
        "overrides": {**task.overrides, **spec.changes},
        **task.metadata,
        **tagger.summary,
        "test": seqtag.score(task.test, predicted, tagger.known_words),
        "test_outcomes": Correctness.of(of_tags(task.test, predicted)).to_json(),
        "paper": task.published.get(spec.method),
        "versions": _versions(),
        "finished": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
    }


def _slug(name: str) -> str:
    return re.sub(r"\W+", "_", Path(name).name).strip("_") or "data"


def _write_flags(spec: RunSpec) -> None:
    """Writes the flagfile that repeats the run, in UTF-8 whatever the locale."""
    flags = {**spec.task.flags, "method": spec.method, "preset": spec.preset, "seed": spec.seed}
    lines = [f"# python -m experiments.{spec.task.command} --flagfile={FLAGS}"]
    for name, value in (flags | dataclasses.asdict(spec.config)).items():
        for each in value if isinstance(value, list) else [value]:
            if "\n" in str(each):
                raise UserError(f"--{name} holds a line break, which a flagfile cannot keep.")
            lines += [] if each is None else [f"--{name}={each}"]
    atomic.write_text(spec.folder / FLAGS, "\n".join(lines) + "\n")


def read_flags(folder: Path) -> dict[str, str]:
    """The flags of the run in `folder`."""
    arguments = flagfiles.expand([f"--flagfile={folder / FLAGS}"])
    return dict(argument.text.lstrip("-").partition("=")[::2] for argument in arguments)


def _versions() -> dict[str, str]:
    versions = {"ssd-tf": ssd_tf.__version__, "python": platform.python_version()}
    for name in _LIBRARIES:
        for found in metadata.distributions(name=name):
            versions.setdefault(name, found.version)
    return versions
