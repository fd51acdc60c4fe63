"""One run of an experiment: train, score the test set once, and fill the run's folder."""

from __future__ import annotations

import dataclasses
import functools
import json
import platform
import re
import time
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import seqtag
import ssd_tf
from experiments.cli import console
from seqtag.evaluation.correctness import Outcomes
from seqtag.system import atomic
from seqtag.system.checkpoint import fingerprint
from seqtag.system.errors import UserError, unknown
from seqtag.system.settings import Settings
from seqtag.text.sentence import Sentence, tags_of
from ssd_tf.api import config_for

RESULT_VERSION = 1
RESULT = "result.json"
_LIBRARIES = (
    "tensorflow",
    "tensorflow-addons",
    "keras",
    "numpy",
    "scikit-learn",
    "python-crfsuite",
)


@dataclasses.dataclass(frozen=True)
class Task:
    """The data that a method gets.

    Attributes:
        flags: The command's flags that choose this data.
        facts: What else `result.json` should say of it.
        unusual: Those of the flags that make it another recipe than the paper's tables have.
    """

    command: str
    source_name: str
    target_name: str
    source: Sequence[Sentence]
    target: Sequence[Sentence]
    dev: Sequence[Sentence]
    test: Sequence[Sentence]
    flags: Mapping[str, Any]
    facts: Mapping[str, Any]
    unusual: Mapping[str, Any]
    unlabelled: Sequence[Sentence] = ()
    unlabelled_source: Sequence[Sentence] = ()
    embeddings: Path | None = None
    encoder: str | None = None

    @property
    def caveat(self) -> str:
        """What must be said beside its scores."""
        return " (SYNTHETIC demo data: scores mean nothing)" if self.facts["synthetic"] else ""

    @functools.cached_property
    def digest(self) -> str:
        """Tells this data from any other."""
        labelled = (self.source, self.target, self.dev, self.test)
        corpora = (*labelled, self.unlabelled_source, self.unlabelled)
        names = [self.embeddings and self.embeddings.name, self.encoder]
        size = self.embeddings.stat().st_size if self.embeddings else 0
        return fingerprint([names, size, *([[s.tokens, s.tags] for s in c] for c in corpora)])


@dataclasses.dataclass(frozen=True)
class Order:
    """A run that is yet to be made. `paper` is the paper's score for it, if there is one."""

    task: Task
    method: str
    config: Settings
    preset: str
    seed: int
    output_dir: Path
    paper: float | None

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


class Run(NamedTuple):
    """A finished run."""

    folder: Path
    result: dict[str, Any]
    tagger: ssd_tf.Tagger
    predicted: list[list[str]]


def chosen(what: str, flag: str, choices: Sequence[str]) -> list[str]:
    """The names in a comma-separated list, each one of `choices`."""
    names = list(dict.fromkeys(name.strip() for name in flag.split(",") if name.strip()))
    for name in names or [""]:
        if name not in choices:
            raise unknown(what, name, choices)
    return names


def execute(order: Order, **resources: Any) -> Run:
    """Makes the run, or resumes it. `resources` are `ssd_tf.train`'s `jobs` and `scheduler`."""
    task, folder, settings = order.task, order.folder, dataclasses.asdict(order.config)
    flags = {**task.flags, "method": order.method, "preset": order.preset, "seed": order.seed}
    lines = [f"# python -m experiments.{task.command} --flagfile=flags.txt"]
    atomic.write_text(folder / "flags.txt", "\n".join(lines + flag_lines(flags | settings)) + "\n")
    console.logger.info("Training %s in %s", order.method, folder)

    with atomic.alone(folder / "checkpoint.safetensors") as checkpoint:
        started, resumed = time.monotonic(), checkpoint.exists()
        with console.progress_bars() as progress:
            tagger = ssd_tf.train(
                source=task.source or None,
                target=task.target or None,
                dev=task.dev,
                unlabelled=task.unlabelled,
                unlabelled_source=task.unlabelled_source,
                method=order.method,
                seed=order.seed,
                embeddings=task.embeddings,
                encoder=task.encoder,
                checkpoint=checkpoint,
                log_dir=folder / "tensorboard",
                cache_dir=order.output_dir / "shared",
                progress=progress,
                **resources,
                **settings,
            )
        tagger.save(folder / "model", overwrite=True)
        with tagger._caching(order.output_dir / "shared"):
            predicted = tagger.tag(task.test)
        seqtag.write(task.test, folder / "test_gold.conll")
        answers = (Sentence(s.tokens, tags) for s, tags in zip(task.test, predicted, strict=True))
        seqtag.write(answers, folder / "test_predictions.conll")
        result = _result(order, tagger, predicted)
        result |= {"resumed": resumed, "seconds": round(time.monotonic() - started, 1)}
        atomic.write_text(folder / RESULT, json.dumps(result, indent=1) + "\n")
        checkpoint.unlink(missing_ok=True)
    return Run(folder, result, tagger, predicted)


def _result(order: Order, tagger: ssd_tf.Tagger, predicted: list[list[str]]) -> dict[str, Any]:
    task = order.task
    usual = dataclasses.asdict(config_for(order.method, order.preset, {}, encoder=task.encoder))
    changed = {n: v for n, v in dataclasses.asdict(order.config).items() if v != usual[n]}
    return {
        "format_version": RESULT_VERSION,
        "command": task.command,
        "method": order.method,
        "source": task.source_name,
        "target": task.target_name,
        "seed": order.seed,
        "preset": order.preset,
        "overrides": {**task.unusual, **changed},
        **task.facts,
        **tagger.summary,
        "test": seqtag.score(task.test, predicted, tagger.known_words),
        "test_outcomes": Outcomes.of(tags_of(task.test), predicted).to_json(),
        "paper": order.paper,
        "versions": _versions(),
        "finished": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
    }


def _slug(name: str) -> str:
    return re.sub(r"\W+", "_", Path(name).name).strip("_") or "data"


def flag_lines(flags: Mapping[str, Any]) -> list[str]:
    """Flags as a command line or a flagfile has them. Those that are None are left out."""
    lines = []
    for name, value in flags.items():
        for each in value if isinstance(value, list) else [value]:
            if "\n" in str(each):
                raise UserError(f"--{name} holds a line break, which a flagfile cannot keep.")
            lines += [] if each is None else [f"--{name}={each}"]
    return lines


def _versions() -> dict[str, str]:
    versions = {"ssd-tf": ssd_tf.__version__, "python": platform.python_version()}
    for name in _LIBRARIES:
        for found in metadata.distributions(name=name):
            versions.setdefault(name, found.version)
    return versions
