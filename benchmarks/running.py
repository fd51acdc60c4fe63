"""Making the runs of a grid side by side."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from experiments.cli import console, workers

_RUNS_PER_PROCESS = 8


def failures(jobs: Sequence[workers.WorkItem], processes: int) -> int:
    """Makes the runs, says how each ended, and returns how many failed."""
    if not jobs:
        return 0
    failed = 0
    with contextlib.closing(workers.run_locally(jobs, processes, _RUNS_PER_PROCESS)) as ends:
        for done, (job, failure) in enumerate(ends, 1):
            console.logger.info("%d/%d %s: %s", done, len(jobs), job.name, failure or "finished")
            failed += bool(failure)
    return failed
