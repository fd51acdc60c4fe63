"""Compare the default with its baselines on small targets. The same command resumes."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import running
from benchmarks.few_labels import grid, report, systems
from experiments.cli import console, workers
from flags import folders, lists
from flags.command import Command
from seqtag.corpora.datasets import data_folder
from seqtag.system.errors import UserError

_ROOT = Path(__file__).parent.parent.parent


def main(argv: Sequence[str]) -> None:
    """Makes the runs that have no result yet, and rewrites the page's tables and plot."""
    command = Command("benchmarks.few_labels", __doc__, program="python -m")
    command.string("targets", "The targets, with commas between.", ",".join(grid.EVERY_TARGET))
    command.string("sizes", "The numbers of labelled sentences.", "30,100,500")
    command.string("samples", "The numbers of the samples.", "0,1,2")
    command.string("systems", "The systems to run; none only rewrites the page.", "all")
    command.integer("jobs", "Runs side by side.", 2, lower_bound=1)
    command.string("peers_python", "A Python that has transformers and torch.", sys.executable)
    command.string("results_dir", "Where result files go.", str(_ROOT / "results/few_labels"))
    command.string("cache_dir", "Where features, sources' models and logs go.", "runs/shared")
    folders.define_data_dir(command)
    values = command.parse(argv)
    targets = lists.names("target", values.targets, list(grid.EVERY_TARGET))
    sizes = lists.numbers("sizes", values.sizes, int)
    samples = lists.numbers("samples", values.samples, int)
    wanted = lists.names("system", values.systems, ["all", "none", *grid.SYSTEMS])
    paths = data_folder(values.data_dir), values.results_dir, values.cache_dir
    data, results, cache = (Path(os.path.abspath(path)) for path in paths)
    places = systems.Folders(data, results, cache, os.path.abspath(values.peers_python))
    jobs = [
        workers.WorkItem(
            run.name, [functools.partial(systems.perform, run, places)], cache / f"{run.name}.log"
        )
        for run in grid.runs()
        if run.target in targets and run.size in sizes and {"all", run.system} & set(wanted)
        if run.sample in samples and not places.result(run).exists()
    ]
    failed = running.failures(jobs, values.jobs)
    report.fill(_ROOT / "docs/benchmarks.md", report.read(results))
    if failed:
        raise UserError(f"{failed} runs failed. Their logs are in {cache}.")


if __name__ == "__main__":
    console.run(main)
