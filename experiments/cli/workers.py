"""Long pieces of work in other processes, here or on a Dask cluster, so that one may fail alone."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import sys
import traceback
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import as_completed
from functools import partial
from pathlib import Path
from typing import NamedTuple

from experiments.cli import console
from seqtag.system import cluster, pools
from seqtag.system.errors import UserError


class WorkItem(NamedTuple):
    """Functions to call in order, what to call them, and the file for their output."""

    name: str
    steps: list[Callable[[], object]]
    log: Path


Ends = Generator[tuple[WorkItem, str | None], None, None]  # With why it failed, if it did.


def run_locally(
    items: Sequence[WorkItem], processes: int, per_process: int = 1, cores: int | None = None
) -> Ends:
    """Runs `processes` items at a time on `cores`, by default all, and yields each as it ends.

    A process is replaced after `per_process` items, because TensorFlow keeps memory from each run.
    """
    from joblib import cpu_count

    threads = max(1, (cores or cpu_count()) // processes)
    with pools.local(processes, console.take_streams, threads=threads, calls=per_process) as submit:
        started = {submit(partial(_perform, item)): item for item in items}
        for future in as_completed(started):
            try:
                failure = future.result()
            except pools.WorkerDied as error:
                failure = str(error)
            except Exception as error:
                failure = f"The pool could not run it: {error}"
            yield started[future], failure


def run_on_cluster(items: Sequence[WorkItem], scheduler: str) -> Ends:
    """Runs one on each of the cluster's threads. Its workers must see the same files."""
    with cluster.connected(scheduler) as client, cluster.failures_explained(scheduler):
        import distributed

        started = {
            cluster.submit(client, "run", partial(_run_in_child, item), priority=-i): item
            for i, item in enumerate(items)
        }
        for future in distributed.as_completed(started, loop=client.loop):
            if future.status == "error":
                yield started[future], f"The cluster could not run it: {future.exception()}"
            else:
                yield started[future], future.result()


def _run_in_child(item: WorkItem) -> str | None:
    """A Dask worker's threads share a process, and so would share seeds, output and a crash."""
    # Python forbids a daemon, as that worker is, to have children that it might orphan. Ours end
    # with their parent.
    multiprocessing.current_process().daemon = False
    with contextlib.closing(run_locally([item], 1, cores=1)) as ends:
        return next(ends)[1]


def _perform(item: WorkItem) -> str | None:
    """Returns why it failed, if it did."""
    try:
        item.log.parent.mkdir(parents=True, exist_ok=True)
        with open(item.log, "ab") as log:
            for stream in (1, 2):
                os.dup2(log.fileno(), stream)
        for step in item.steps:
            step()
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return str(error)
    except Exception as error:
        traceback.print_exc()
        return f"{type(error).__name__}: {error}"
    finally:
        sys.stdout.flush()
    return None
