"""Making one run of the comparison, and writing its result file."""

from __future__ import annotations

import json
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import seqtag
import ssd_tf
from benchmarks.few_labels.grid import COLD, EVERY_TARGET, FINE_TUNED, Data, Run
from benchmarks.isolate import measure
from experiments.cli import console
from seqtag.evaluation.outcomes import Tags
from seqtag.system import atomic
from seqtag.text.sentence import Sentence, tags_of

FORMAT_VERSION = 1
_REPEATED_TO = 500  # A target of 30 would be lost among 1,500, so the joined file repeats it.


class Folders(NamedTuple):
    """Where the corpora, results and cached work are, and the Python that has transformers."""

    data: Path
    results: Path
    cache: Path
    peers_python: str

    def result(self, run: Run) -> Path:
        """The file that exists once `run` is finished."""
        return self.results / f"{run.name}.json"


def perform(run: Run, folders: Folders) -> None:
    """Trains the system, and scores it once on the test set."""
    data = run.data(folders.data)
    if run.system == "renamed":  # In reverse order, so that not even their order gives them away.
        old = sorted({tag[2:] for tags in tags_of(data.test) for tag in tags} - {""}, reverse=True)
        names = {name: f"type{i + 1}" for i, name in enumerate(old)}
        data = Data(data.source, *(_relabelled(part, names.get) for part in data[1:]))
    if run.system in ("joined", "tuned_joined"):
        repeats = max(1, round(_REPEATED_TO / len(data.target)))
        data = data._replace(source=[], target=[*data.source, *data.target * repeats])
    predicted, facts = (_fine_tune if run.system in FINE_TUNED else _train)(run, data, folders)
    # A model of the joined files also gives the source's types. A user would drop those.
    kept = {tag[2:] for tags in tags_of([*data.dev, *data.test]) for tag in tags}
    predicted = [[tag if tag[2:] in kept else "O" for tag in tags] for tags in predicted]
    scores = seqtag.score(data.test, predicted)
    test = {name: scores[name] for name in ("precision", "recall", "f1")}
    result = {"format_version": FORMAT_VERSION, **run._asdict(), "test": test, **facts}
    atomic.write_text(folders.result(run), json.dumps(result, indent=1) + "\n")


def _train(run: Run, data: Data, folders: Folders) -> tuple[Tags, dict[str, Any]]:
    console.import_tensorflow()
    baselines = {"alone": "in_domain", "joined": "in_domain", "multi": "multi"}
    method = baselines.get(run.system, "multi_plus")
    with tempfile.TemporaryDirectory() as empty:
        started = time.process_time()
        tagger = ssd_tf.train(
            source=None if method == "in_domain" else data.source,
            target=data.target,
            dev=data.dev,
            method=method,
            encoder=EVERY_TARGET[run.target].encoder,
            seed=run.sample,
            int8_features=run.system == "int8",
            cache_dir=empty if run.system == COLD else folders.cache,
        )
        seconds = round(time.process_time() - started, 1)
    facts = {
        "method": tagger.method,
        "dev_f1": tagger.summary["dev"]["f1"],
        "label_matching": tagger.summary.get("label_matching"),
        "cpu_seconds" if run.system == COLD else "cpu_seconds_beyond_the_cache": seconds,
    }
    with tagger.caching(folders.cache):
        return tagger.tag(data.test), facts


def _fine_tune(run: Run, data: Data, folders: Folders) -> tuple[Tags, dict[str, Any]]:
    corpora = {k: [(s.tokens, s.tags) for s in part] for k, part in data._asdict().items()}
    facts: dict[str, Any] = measure(
        "fine_tuning.tagger",
        1,
        python=folders.peers_python,
        encoder=EVERY_TARGET[run.target].encoder,
        seed=run.sample,
        cache=str(folders.cache),
        **corpora,
    )
    return facts.pop("predicted"), facts


def _relabelled(sentences: Sequence[Sentence], name: Callable[[str], Any]) -> list[Sentence]:
    return [
        Sentence(s.tokens, [tag[:2] + name(tag[2:]) if tag != "O" else tag for tag in s.tags or []])
        for s in sentences
    ]
