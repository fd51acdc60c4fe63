"""Score the default method, with few labels and with none. The same command resumes."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import manual, running
from benchmarks.spans import grid, report, systems
from experiments.cli import console, workers
from flags import folders, lists
from flags.command import Command
from seqtag.corpora.datasets import data_folder
from seqtag.system.errors import UserError

_ROOT = Path(__file__).parent.parent.parent
_TASKS = list(grid.TASKS | grid.UNLABELLED)


def main(argv: Sequence[str]) -> None:
    """Makes the runs that have no result yet. It rewrites the page's tables, or prints dev's."""
    command = Command("benchmarks.spans", __doc__, program="python -m")
    command.string("tasks", "The tasks, with commas between.", ",".join(_TASKS))
    command.string("samples", "The numbers of the samples.", "0,1,2")
    command.string("systems", "The systems to run; none only rewrites the page.", "all")
    command.choice("split", ("test", "dev"), "What to score. Tune on dev alone.", "test")
    command.integer("jobs", "Runs side by side.", 2, lower_bound=1)
    command.string("cache_dir", "Where features, logs and dev's results go.", "runs/shared")
    command.string("peers_python", "A Python that has requirements.txt's packages.", sys.executable)
    folders.define_data_dir(command)
    values = command.parse(argv)
    tasks = lists.names("task", values.tasks, _TASKS)
    samples = lists.numbers("samples", values.samples, int)
    wanted = lists.names("system", values.systems, ["all", "none", *grid.SYSTEMS])
    data, cache = (
        Path(os.path.abspath(x)) for x in (data_folder(values.data_dir), values.cache_dir)
    )
    results = _ROOT / "results/spans" if values.split == "test" else cache / "spans-dev"
    places = systems.Folders(
        data, results, cache, values.split, os.path.abspath(values.peers_python)
    )
    jobs = [
        workers.WorkItem(
            run.name, [functools.partial(systems.perform, run, places)], cache / f"{run.name}.log"
        )
        for run in grid.runs()
        if run.task in tasks and run.sample in samples and {"all", run.system} & set(wanted)
        if not places.result(run).exists()
    ]
    failed = running.failures(jobs, values.jobs)
    parts = report.parts(report.read(results, values.split), _ROOT / "results/few_labels")
    if values.split == "test":
        manual.fill(_ROOT / "docs/benchmarks.md", parts)
    else:
        print(*parts.values(), sep="\n")
    if failed:
        raise UserError(f"{failed} runs failed. Their logs are in {cache}.")


if __name__ == "__main__":
    console.run(main)
