"""The teachers, students and rivals that the deployment benchmark measures. Each is made once."""

from __future__ import annotations

import functools
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import ssd_tf
from benchmarks.few_labels import grid
from benchmarks.isolate import measure
from benchmarks.rows import pairs
from benchmarks.spans.grid import BROAD
from benchmarks.spans.systems import renamed
from seqtag import Sentence
from seqtag.corpora.datasets import Dataset
from seqtag.corpora.splits import sample
from seqtag.system import atomic

LABELLED, SEEDS = 100, 1
_SPACY_WORDS = 800_000


class Task(NamedTuple):
    """A corpus, and its `unlabelled` sentences. Without `labels`, the general model teaches."""

    corpus: str
    title: str
    language: str
    unlabelled: int
    labels: bool = True


TASKS = (
    Task("D", "Dutch", "nl", 8000),
    Task("mit_restaurant", "restaurants", "en", 4000),
    Task("E", "general", "en", 4000, labels=False),
)


class Models:
    """One task's models, kept in `cache`."""

    def __init__(self, task: Task, data_dir: Path, cache: Path, peers_python: str) -> None:
        self.task, self._data_dir, self._cache, self._python = task, data_dir, cache, peers_python
        self._folder = cache / "students" / task.corpus

    @functools.cached_property
    def data(self) -> grid.Data:
        """The first sample of the comparison with few labels, with no source."""
        _, target, dev, test = grid.data_of(self.task.corpus, LABELLED, 0, self._data_dir)
        if self.task.labels:
            return grid.Data([], target, dev, test)
        return grid.Data([], [], renamed(dev, BROAD), renamed(test, BROAD))

    @functools.cached_property
    def text(self) -> list[list[str]]:
        """The words of a sample of the training set."""
        train = Dataset(self.task.corpus, self._data_dir).train()
        return [sentence.tokens for sentence in sample(train, self.task.unlabelled, "unlabelled")]

    def teacher(self) -> Path:
        """What `train` makes with no flag but the files, or else the general model."""
        if not self.task.labels:
            return self._made("teacher", lambda: ssd_tf.general(language=self.task.language))
        return self._made("teacher", functools.partial(ssd_tf.train, **self._labelled))

    def student(self, seed: int = 0) -> Path:
        """What `distil` makes of the teacher."""
        given = {"teacher": self.teacher(), "unlabelled": self.text, **self._labelled}
        return self._made(f"student-{seed}", lambda: ssd_tf.distil(seed=seed, **given))

    def spacy(self) -> tuple[Path, float]:
        """The folder and the test F1 of spaCy, trained on the text as the teacher tags it."""
        folder = self._folder / "spacy"

        def train() -> float:
            train = self._tagged_by_teacher()
            corpora = {"train": train, "dev": self.data.dev, "test": self.data.test}
            epochs = math.ceil(_SPACY_WORDS / sum(map(len, train)))
            options = {"epochs": epochs, "language": self.task.language, "folder": str(folder)}
            options |= {name: pairs(corpus) for name, corpus in corpora.items()}
            return measure("peers.spacy_ner", 1, python=self._python, **options)["f1"]

        return folder, _kept(folder, train)

    def f1(self, model: Path) -> float:
        """A model's score on the test set."""

        def evaluate() -> float:
            tagger = ssd_tf.load(model)
            with tagger.caching(self._cache):
                return float(tagger.evaluate(self.data.test)["f1"])

        return _kept(model, evaluate)

    @property
    def _labelled(self) -> dict[str, Any]:
        corpora = {"target": self.data.target, "dev": self.data.dev} if self.task.labels else {}
        return {**corpora, "cache_dir": self._cache}

    def _tagged_by_teacher(self) -> list[Sentence]:
        teacher, gold = ssd_tf.load(self.teacher()), {tuple(s.tokens) for s in self.data.target}
        with teacher.caching(self._cache):
            rest = (words for words in self.text if tuple(words) not in gold)
            return [*self.data.target, *teacher.annotate(rest)]

    def _made(self, name: str, make: Callable[[], ssd_tf.Tagger]) -> Path:
        folder = self._folder / name
        if not folder.exists():
            make().save(folder)
        return folder


def _kept(model: Path, score: Callable[[], float]) -> float:
    file = model.with_name(f"{model.name}.json")
    if not file.exists():
        atomic.write_text(file, json.dumps({"test_f1": score()}))
    return float(json.loads(file.read_bytes())["test_f1"])
