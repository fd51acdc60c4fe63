"""Measure what redacting leaves visible in Presidio's synthetic texts, beside Presidio's analyser.

The texts are split by template. --split=dev also tries other thresholds of doubt, and only
--split=test rewrites the table of docs/benchmarks.md."""

from __future__ import annotations

import json
import random
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import seqtag
import ssd_tf
from benchmarks import manual
from experiments.cli import console
from experiments.reporting.tables import Cell, Table
from flags import folders
from flags.command import Command
from seqtag.corpora.datasets import data_folder
from seqtag.evaluation.scores import Scores
from seqtag.evaluation.visibility import visible
from seqtag.system import atomic
from seqtag.tagging.redaction import DOUBT, Redaction
from seqtag.text.document import Document

_ROOT = Path(__file__).parent.parent
RESULTS, PAGE = _ROOT / "results/redaction.json", _ROOT / "docs/benchmarks.md"
_CORPUS = "presidio-synth/synth_dataset_v2.json.gz"
_DOUBTS = (0.5, 0.2, 0.1, 0.05, 0.03, 0.02, 0.01)
_TRAINING_TEXTS = 100

# The gold types that both systems have a type for, and our name for each.
ASKED = {
    "PERSON": "person",
    "ORGANIZATION": "organisation",
    "GPE": "location",
    "STREET_ADDRESS": "address",
    "DATE_TIME": "date",
    "EMAIL_ADDRESS": "email",
    "DOMAIN_NAME": "url",
    "PHONE_NUMBER": "phone",
    "IBAN_CODE": "iban",
    "CREDIT_CARD": "card",
    "IP_ADDRESS": "ip",
}
# What plain `redact` looks for, with no --types.
DEFAULT = {name for name in ASKED if name not in ("STREET_ADDRESS", "DATE_TIME")}
_ANALYSER = """
import json, sys
from presidio_analyzer import AnalyzerEngine
import tldextract.tldextract
tldextract.tldextract.TLD_EXTRACTOR.suffix_list_urls = ()  # Its own copy serves, with no download.
engine = AnalyzerEngine()
found = [engine.analyze(text, language="en") for text in json.load(sys.stdin)]
print(json.dumps([[[r.start, r.end, r.entity_type] for r in each] for each in found]))
"""


def splits(documents: Sequence[Document]) -> dict[str, list[Document]]:
    """Of every five templates, two go to test, two to training, and one to dev."""
    templates = sorted({each.fields["template_id"] for each in documents})
    random.Random(0).shuffle(templates)
    part = {x: ("test", "train", "dev", "test", "train")[i % 5] for i, x in enumerate(templates)}
    return {
        name: [each for each in documents if part[each.fields["template_id"]] == name]
        for name in ("train", "dev", "test")
    }


def only(gold: Sequence[Document], hidden: Sequence[Document], types: set[str]) -> Scores:
    """The entities of the `types` that stay visible. Other words are those in no gold entity."""
    own = [x.changed(entities=[e for e in x.entities if e.label in types]) for x in gold]
    others = visible(gold, hidden)["other_words_hidden"]
    return visible(own, hidden) | {"other_words_hidden": others}


def hidden_by(tagger: ssd_tf.Tagger, gold: Sequence[Document], doubt: float) -> list[Document]:
    """What `redact` hides, with that threshold."""
    redaction = Redaction(tagger.search())
    return list(redaction.hidden(tagger.guess(gold, doubt=redaction.doubt._replace(chance=doubt))))


def hidden_by_presidio(python: str, gold: Sequence[Document]) -> list[Document]:
    """All that its default analyser finds, of any type and score."""
    texts = json.dumps([each.text for each in gold])
    found = json.loads(subprocess.check_output([python, "-c", _ANALYSER], input=texts.encode()))
    return [Document(x.text, entities=map(tuple, own)) for x, own in zip(gold, found, strict=True)]


def parts(results: dict[str, Any]) -> dict[str, str]:
    """The page's table."""
    rows: list[list[Cell]] = [
        [
            row["types"],
            row["system"],
            f"{row['entities']:,}",
            f"{row['share']:.1f}%",
            f"{100 * row['wholly'] / row['entities']:.1f}%",
            f"{row['other_words_hidden']:.1f}%",
        ]
        for row in results["rows"]
    ]
    header = ["Types", "System", "Entities", "Visible", "Wholly visible", "Other words hidden"]
    return {"redaction": Table("", header, rows).markdown_rows()}


def main(argv: Sequence[str]) -> None:
    """Scores each system on the split."""
    command = Command("benchmarks.redaction", __doc__, program="python -m")
    folders.define_data_dir(command)
    command.choice("split", ("dev", "test"), "The texts to score.", "dev")
    command.string("presidio", "A Python that has presidio-analyzer and en_core_web_lg.")
    command.string("cache_dir", "The folder for the encoder's features.", "runs/redaction")
    values = command.parse(argv)
    split = splits(seqtag.read(data_folder(values.data_dir) / _CORPUS).documents)
    gold, cache = split[values.split], Path(values.cache_dir)
    every = {entity.label for each in gold for entity in each.entities}

    console.import_tensorflow()
    if not (cache / "trained").exists():
        labelled = random.Random(0).sample(split["train"], _TRAINING_TEXTS)
        ssd_tf.train(target=labelled, folds=0, cache_dir=cache).save(cache / "trained")
    ours = {
        "The default 9": ("No labels", ssd_tf.general(), DEFAULT),
        "With addresses and dates": ("No labels", ssd_tf.general(ASKED.values()), set(ASKED)),
        "All 17": (f"Trained on {_TRAINING_TEXTS} texts", ssd_tf.load(cache / "trained"), every),
    }
    theirs = values.presidio and hidden_by_presidio(values.presidio, gold)
    rows = []
    for title, (system, tagger, types) in ours.items():
        for doubt in _DOUBTS if values.split == "dev" else [DOUBT]:
            with tagger.caching(cache):
                scores = only(gold, hidden_by(tagger, gold, doubt), types)
            name = f"{system}, doubt {doubt}" if values.split == "dev" else system
            rows.append({"types": title, "system": name} | scores)
        if theirs:
            rows.append({"types": title, "system": "Presidio"} | only(gold, theirs, types))
    results = {"format_version": 1, "texts": len(gold), "doubt": DOUBT, "rows": rows}
    print(parts(results)["redaction"])
    if values.split == "test":
        atomic.write_text(RESULTS, json.dumps(results, indent=1) + "\n")
        manual.fill(PAGE, parts(results))


if __name__ == "__main__":
    console.run(main)
