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
from seqtag import Sentence
from seqtag.corpora.datasets import Dataset
from seqtag.system import atomic
from seqtag.tagging import model_folder

LABELLED, SEEDS = 100, 3
_SPACY_WORDS, _SPACY_GOLD_EPOCHS, _SPACY_GOLD_BATCH = 800_000, 50, 8


class Task(NamedTuple):
    """A corpus, and how its teacher is trained."""

    corpus: str
    title: str
    language: str
    encoder: str
    with_source: bool


TASKS = (
    Task("D", "Dutch", "nl", grid.MBERT, True),
    Task("mit_restaurant", "restaurants", "en", grid.ROBERTA, False),
)


class Models:
    """One task's models, kept in `cache`. Its training sentences but for 100 are unlabelled."""

    def __init__(self, task: Task, data_dir: Path, cache: Path, peers_python: str) -> None:
        self.task, self._data_dir, self._cache, self._python = task, data_dir, cache, peers_python
        self._folder = cache / "students" / task.corpus

    @functools.cached_property
    def data(self) -> grid.Data:
        """The first sample of the comparison with few labels."""
        return grid.data_of(self.task.corpus, LABELLED, 0, self._data_dir)

    @functools.cached_property
    def text(self) -> list[list[str]]:
        """The words of the whole training set."""
        return [sentence.tokens for sentence in Dataset(self.task.corpus, self._data_dir).train()]

    def teacher(self) -> Path:
        """A `_plus` method, with an encoder."""
        source = self.data.source if self.task.with_source else None
        given: dict[str, Any] = {"source": source, "target": self.data.target}
        given["method"] = "multi_plus" if source else "in_domain_plus"
        return self._trained("teacher", ssd_tf.train, encoder=self.task.encoder, **given)

    def student(self, seed: int = 0) -> Path:
        """What `distil` makes of the teacher."""
        given = {"teacher": self.teacher(), "unlabelled": self.text, "target": self.data.target}
        return self._trained(f"student-{seed}", ssd_tf.distil, seed=seed, **given)

    def alone(self) -> Path:
        """`in_domain_plus` on the labelled sentences, with no encoder."""
        return self._trained("alone", ssd_tf.train, target=self.data.target, encoder="none")

    def copier(self) -> Path:
        """What a user could do without `distil`: train on the teacher's best tags."""

        def train(**given: Any) -> ssd_tf.Tagger:
            return ssd_tf.train(target=self._tagged_by_teacher, method="in_domain", **given)

        return self._trained("copier", train)

    def exported(self, model: Path, precision: str = "float32") -> Path:
        """`model`, exported."""
        from ssd_tf.onnx.export.model import export

        folder = model.with_name(f"{model.name}-{precision}")
        if not folder.exists():
            model_folder.write(folder, export(model_folder.read(model), precision))
        return folder

    def spacy(self, taught: bool) -> tuple[Path, float]:
        """spaCy's folder and test F1, from the labels alone or with the teacher's tags."""
        folder = self._folder / ("spacy-taught" if taught else "spacy")

        def train() -> float:
            train, epochs, batch = self.data.target, _SPACY_GOLD_EPOCHS, _SPACY_GOLD_BATCH
            if taught:
                train, batch = self._tagged_by_teacher, 32
                epochs = math.ceil(_SPACY_WORDS / sum(map(len, train)))
            corpora = {"train": train, "dev": self.data.dev, "test": self.data.test}
            options = {"epochs": epochs, "batch": batch, "language": self.task.language}
            options |= {name: pairs(corpus) for name, corpus in corpora.items()}
            return measure(
                "peers.spacy_ner", 1, python=self._python, folder=str(folder), **options
            )["f1"]

        return folder, _kept(folder, train)

    def f1(self, model: Path) -> float:
        """A model's score on the test set."""

        def evaluate() -> float:
            tagger = ssd_tf.load(model)
            with tagger.caching(self._cache):
                return float(tagger.evaluate(self.data.test)["f1"])

        return _kept(model, evaluate)

    @functools.cached_property
    def _tagged_by_teacher(self) -> list[Sentence]:
        teacher, gold = ssd_tf.load(self.teacher()), {tuple(s.tokens): s for s in self.data.target}
        with teacher.caching(self._cache):
            return [gold.get(tuple(s.tokens), s) for s in teacher.annotate(self.text)]

    def _trained(self, name: str, train: Callable[..., ssd_tf.Tagger], **given: Any) -> Path:
        folder = self._folder / name
        if not folder.exists():
            train(dev=self.data.dev, cache_dir=self._cache, **given).save(folder)
        return folder


def _kept(model: Path, score: Callable[[], float]) -> float:
    file = model.with_name(f"{model.name}.json")
    if not file.exists():
        atomic.write_text(file, json.dumps({"test_f1": score()}))
    return float(json.loads(file.read_bytes())["test_f1"])
