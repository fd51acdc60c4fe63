"""Measure ssd-tf and its peers side by side, on real text. It needs Linux and an idle machine."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import threadpoolctl

from benchmarks import launches
from benchmarks.comparisons import Comparisons
from benchmarks.default_model import DefaultModel
from benchmarks.deployment import Deployment
from experiments.cli import console
from flags import folders, lists
from flags.command import Command
from seqtag.corpora.datasets import data_folder

_TRAINING = ("neural", "em", "spacy", "start", "growth", "files")
_DEFAULT = ("default_training", "default_speed", "default_first", "default_waiting")
PARTS = (*_TRAINING, *_DEFAULT, "accuracy", "student", "first", "cores", "serve", "launches")
_HEADER = ["work", "cores", "ours", "beside", "its figure", "ratio", "our peak MB", "its peak MB"]


def _rounded(value: object) -> object:
    return round(value) if isinstance(value, float) and value >= 100 else value


def main(argv: Sequence[str]) -> None:
    """Runs the benchmark, and prints a table for each part as it ends."""
    command = Command("benchmarks", __doc__, program="python -m")
    command.string("parts", "The parts to run, with commas between.", ",".join(PARTS))
    command.string("peers_python", "A Python that has requirements.txt's packages.", sys.executable)
    command.string("cache_dir", "Where trained models and features are kept.", "runs/shared")
    folders.define_data_dir(command)
    values = command.parse(argv)
    console.import_tensorflow()
    blas = {each.get("architecture", "") for each in threadpoolctl.threadpool_info()} - {""}
    print(f"OpenBLAS kernels: {', '.join(sorted(blas))}\n")
    with tempfile.TemporaryDirectory() as scratch:
        python = os.path.abspath(values.peers_python)
        data, cache = data_folder(values.data_dir), Path(os.path.abspath(values.cache_dir))
        groups = (
            Comparisons(data, python, Path(scratch)),
            DefaultModel(data, python, Path(scratch)),
            Deployment(data, python, cache),
        )
        for part in lists.names("part", values.parts, PARTS):
            console.logger.info("Measuring: %s", part)
            own = (getattr(each, part) for each in groups if hasattr(each, part))
            found = launches.rows(data) if part == "launches" else next(own)()
            rows = [
                [*row[:5], row.ours / row.theirs if row.theirs else None, *row[5:]] for row in found
            ]
            console.print_table(_HEADER, [list(map(_rounded, row)) for row in rows])


if __name__ == "__main__":
    console.run(main)
