"""Measure how well confidences are calibrated, and rewrite the table of docs/benchmarks.md.

The same command resumes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ssd_tf
from benchmarks import manual
from experiments.cli import console
from experiments.reporting.tables import Cell, Table
from flags import folders
from flags.command import Command
from seqtag.corpora.datasets import Dataset, data_folder
from seqtag.evaluation.calibration import confidence_scores
from seqtag.system import atomic
from seqtag.text.sentence import Sentence

_ROOT = Path(__file__).parent.parent
RESULTS, PAGE = _ROOT / "results/calibration.json", _ROOT / "docs/benchmarks.md"
CORPORA = {
    "crossner_music": ("CrossNER music, all 100", 100),
    "D": ("CoNLL-2002 Dutch, the first 300", 300),
}
METHODS = ("in_domain_plus", "crf")
_STAGES = {"plain": "Not calibrated", "no_dev": "No dev set", "dev": "With the corpus's dev set"}
_SURE = 0.9


def measure(
    method: str, train: Sequence[Sentence], dev: Sequence[Sentence], test: Sequence[Sentence]
) -> dict[str, Any]:
    """One model's confidences on `test`: as trained, with no calibration, and with `dev`'s."""
    tagger = ssd_tf.train(target=train, method=method)

    def scores() -> dict[str, float]:
        found = confidence_scores(tagger.compare(test))
        [sure] = (each for each in found["thresholds"] if each["min_confidence"] == _SURE)
        return {"error": found["calibration_error"], "precision_when_sure": sure["precision"]}

    result = {"f1": tagger.evaluate(test)["f1"], "no_dev": scores()}
    tagger.calibrator = None
    result["plain"] = scores()
    tagger.calibrate(dev)
    return result | {"dev": scores()}


def parts(results: dict[str, Any]) -> dict[str, str]:
    """The page's table."""
    rows: list[list[Cell]] = [
        [
            CORPORA[corpus][0],
            method,
            f"{run['f1']:.1f}",
            *(f"{run[stage]['error']:.1f}" for stage in _STAGES),
            " → ".join(f"{run[stage]['precision_when_sure']:.1f}" for stage in ("plain", "dev")),
        ]
        for corpus, runs in results["corpora"].items()
        for method, run in runs.items()
    ]
    header = ["Training sentences", "Method", "Test F1", *_STAGES.values()]
    table = Table("", [*header, f"Precision at {_SURE} and above"], rows)
    return {"calibration": table.markdown_rows()}


def main(argv: Sequence[str]) -> None:
    """Makes the runs that the result file lacks, and rewrites the page's table."""
    command = Command("benchmarks.calibration", __doc__, program="python -m")
    folders.define_data_dir(command)
    values = command.parse(argv)
    results: dict[str, Any] = {"format_version": 1, "corpora": {}}
    if RESULTS.exists():
        results = json.loads(RESULTS.read_bytes())
    for name, (_, size) in CORPORA.items():
        done = results["corpora"].setdefault(name, {})
        for method in (method for method in METHODS if method not in done):
            console.import_tensorflow()
            corpus = Dataset(name, data_folder(values.data_dir))
            done[method] = measure(method, corpus.train()[:size], corpus.dev(), corpus.test())
            atomic.write_text(RESULTS, json.dumps(results, indent=1) + "\n")
            console.logger.info("%s, %s: finished", name, method)
    manual.fill(PAGE, parts(results))


if __name__ == "__main__":
    console.run(main)
