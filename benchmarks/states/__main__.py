"""Measure what the DDN's label layer and unlabelled text add, on dev. The same command resumes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks import manual
from benchmarks.states import amounts, label_layer, report
from experiments.cli import console
from flags import folders
from flags.command import Command
from seqtag.corpora.datasets import data_folder
from seqtag.system import atomic

_ROOT = Path(__file__).parent.parent.parent
RESULTS, PAGE = _ROOT / "results/states.json", _ROOT / "docs/results.md"


def main(argv: Sequence[str]) -> None:
    """Makes the runs that have no result yet, and rewrites the page's tables."""
    command = Command("benchmarks.states", __doc__, program="python -m")
    folders.define_data_dir(command)
    data = data_folder(command.parse(argv).data_dir)
    found = json.loads(RESULTS.read_bytes())["runs"] if RESULTS.exists() else {}
    runs: list[label_layer.Run | amounts.Run] = [*label_layer.runs(), *amounts.runs()]
    for run in runs:
        if run.name not in found:
            found[run.name] = {name: round(x, 2) for name, x in run.measure(data).items()}
            console.logger.info("%s: %s", run.name, found[run.name])
            results = {"format_version": 1, "runs": found}
            atomic.write_text(RESULTS, json.dumps(results, indent=1) + "\n")
    manual.fill(PAGE, report.parts(found))


if __name__ == "__main__":
    console.run(main)
