"""Measure on dev what finding a name wherever it recurs adds, and rewrite docs/benchmarks.md."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import ssd_tf
from benchmarks import manual
from experiments.cli import console
from experiments.reporting.tables import Cell, Table
from flags import folders
from flags.command import Command
from seqtag.corpora.datasets import Dataset, data_folder
from seqtag.evaluation.scores import score
from seqtag.system import atomic
from seqtag.text.corpus import documents_of
from seqtag.text.sentence import Sentence

_ROOT = Path(__file__).parent.parent
RESULTS, PAGE = _ROOT / "results/repeats.json", _ROOT / "docs/benchmarks.md"
_CORPORA = {"E": "CoNLL-2003", "ON": "OntoNotes"}
_FOR_CRF, _FOR_ENCODER = 3200, {"E": 1000, "ON": 600}  # Dev sentences, and the rest of a document.
_GENERAL = {
    **dict.fromkeys(("PER", "PERSON"), "person"),
    **dict.fromkeys(("LOC", "GPE"), "location"),
    "ORG": "organisation",
}


def measure(tagger: ssd_tf.Tagger, dev: Sequence[Sentence]) -> dict[str, Any]:
    """The F1 of one set of guesses, with each sentence alone and with repeats."""
    gold = list(documents_of(dev))
    guessed = list(tagger.guess(gold))
    found = (tagger.search(repeats=each).finished(guessed) for each in (False, True))
    alone, whole = (score(gold, each)["f1"] for each in found)
    return {"sentences": len(dev), "alone": alone, "with_repeats": whole}


def parts(results: dict[str, Any]) -> dict[str, str]:
    """The page's table."""
    rows: list[list[Cell]] = [
        [
            *(run["model"], run["corpus"], f"{run['sentences']:,}"),
            *(f"{run[key]:.1f}" for key in ("alone", "with_repeats")),
        ]
        for run in results["runs"]
    ]
    header = ["Model", "Dev set", "Sentences", "F1 with no repeats", "F1"]
    return {"repeats": Table("", header, rows).markdown_rows()}


def _opening(dev: Sequence[Sentence], count: int) -> list[Sentence]:
    return [each for each in dev if each.document_number <= dev[count].document_number]


def _renamed(sentence: Sentence, names: Mapping[str, str]) -> Sentence:
    tags = [x[:2] + names[x[2:]] if x[2:] in names else "O" for x in sentence.tags or ()]
    return sentence.changed(tags=tags, entities=None)


def _models(name: str, corpus: Dataset) -> Iterator[tuple[str, ssd_tf.Tagger, list[Sentence]]]:
    train, dev = corpus.train(), corpus.dev()
    for size in 300, 2000:
        tagger = ssd_tf.train(target=train[:size], method="crf")
        yield f"crf, {size:,} sentences", tagger, _opening(dev, _FOR_CRF)
    few = _opening(dev, _FOR_ENCODER[name])
    yield "The general model", ssd_tf.general(), [_renamed(each, _GENERAL) for each in few]
    if name == "E":
        tagger = ssd_tf.train(target=train[:100], folds=0, calibrate=False)
        yield "The default model, 100 sentences", tagger, few


def main(argv: Sequence[str]) -> None:
    """Trains and scores each model."""
    command = Command("benchmarks.repeats", __doc__, program="python -m")
    folders.define_data_dir(command)
    folder = data_folder(command.parse(argv).data_dir)
    console.import_tensorflow()
    runs = [
        {"model": model, "corpus": title} | measure(tagger, dev)
        for name, title in _CORPORA.items()
        for model, tagger, dev in _models(name, Dataset(name, folder))
    ]
    results = {"format_version": 1, "runs": runs}
    atomic.write_text(RESULTS, json.dumps(results, indent=1) + "\n")
    manual.fill(PAGE, parts(results))


if __name__ == "__main__":
    console.run(main)
