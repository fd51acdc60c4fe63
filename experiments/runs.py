"""One run of an experiment: train, score the test set once, and fill the run's folder."""

from __future__ import annotations

import dataclasses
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
from experiments import console
from seqtag import atomic
from seqtag.checkpoint import fingerprint
from seqtag.errors import UserError, unknown
from seqtag.sentence import Sentence
from seqtag.settings import Settings

RESULT_VERSION = 1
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
    """The data that every method of an experiment gets.

    Attributes:
        flags: The command's flags that choose this data.
        facts: What else `result.json` should say of it.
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
    unlabelled: Sequence[Sentence] = ()
    embeddings: Path | None = None

    @property
    def caveat(self) -> str:
        """What must be said beside its scores."""
        return " (SYNTHETIC demo data: scores mean nothing)" if self.facts["synthetic"] else ""


class Run(NamedTuple):
    """A finished run."""

    folder: Path
    result: dict[str, Any]
    tagger: ssd_tf.Tagger
    predicted: list[list[str]]


def methods(flag: str, choices: Sequence[str]) -> list[str]:
    """The methods in a comma-separated list."""
    chosen = list(dict.fromkeys(name.strip() for name in flag.split(",") if name.strip()))
    for name in chosen or [""]:
        if name not in choices:
            raise unknown("method", name, choices)
    return chosen


def execute(task: Task, method: str, config: Settings, values: Any, paper: float | None) -> Run:
    """Runs `method` under the command's flags `values`. An interrupted run is resumed."""
    started, settings = time.monotonic(), dataclasses.asdict(config)
    # Runs that differ in any way get different folders, so that none replaces another.
    corpora = (task.source, task.target, task.dev, task.test, task.unlabelled)
    content = ([sentence.tokens, sentence.tags] for corpus in corpora for sentence in corpus)
    key = fingerprint([settings, str(task.embeddings), fingerprint(content)])[:6]
    pair = "-".join(_slug(name) for name in (task.source_name, task.target_name))
    folder = Path(values.output_dir, pair, f"{method}-{values.preset}-seed{values.seed}-{key}")
    flags = {**task.flags, "method": method, "preset": values.preset, "seed": values.seed}
    lines = [f"# python -m experiments.{task.command} --flagfile=flags.txt"]
    atomic.write_text(folder / "flags.txt", "\n".join(lines + _flag_lines(flags | settings)) + "\n")
    console.logger.info("Training %s in %s", method, folder)

    checkpoint = folder / "checkpoint.safetensors"
    resumed = checkpoint.exists()
    with console.progress_bars() as progress:
        tagger = ssd_tf.train(
            source=task.source or None,
            target=task.target or None,
            dev=task.dev,
            unlabelled=task.unlabelled if method != "crf" else None,
            method=method,
            seed=values.seed,
            embeddings=task.embeddings,
            checkpoint=checkpoint,
            log_dir=folder / "tensorboard",
            progress=progress,
            **settings,
        )
    tagger.save(folder / "model", overwrite=True)
    predicted = tagger.tag(task.test)
    seqtag.write(task.test, folder / "test_gold.conll")
    answers = (Sentence(s.tokens, tags) for s, tags in zip(task.test, predicted, strict=True))
    seqtag.write(answers, folder / "test_predictions.conll")
    result = {
        "format_version": RESULT_VERSION,
        "method": method,
        "source": task.source_name,
        "target": task.target_name,
        "seed": values.seed,
        "preset": values.preset,
        **task.facts,
        **tagger.summary,
        "test": seqtag.score(task.test, predicted, tagger.known_words),
        "paper": paper,
        "versions": _versions(),
        "resumed": resumed,
        "seconds": round(time.monotonic() - started, 1),
    }
    atomic.write_text(folder / "result.json", json.dumps(result, indent=1) + "\n")
    checkpoint.unlink(missing_ok=True)
    return Run(folder, result, tagger, predicted)


def _slug(name: str) -> str:
    return re.sub(r"\W+", "_", Path(name).name).strip("_") or "data"


def _flag_lines(flags: Mapping[str, Any]) -> list[str]:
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
