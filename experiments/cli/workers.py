"""Running jobs in other processes, here or on a Dask cluster, so that one may fail alone.

The pool is Pebble's, in which a killed worker fails only the job that it held. In the pools of the
standard library and of joblib, it fails every job or leaves one waiting for good.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, as_completed
from pathlib import Path
from typing import NamedTuple

from experiments.cli import console
from seqtag.system import cluster
from seqtag.system.errors import UserError


class Job(NamedTuple):
    """Functions to call in order, what to call them, and the file for their output."""

    name: str
    steps: list[Callable[[], object]]
    log: Path


JobEnd = tuple[Job, str | None]  # With why it failed, if it did.


def run_locally(
    jobs: Sequence[Job], processes: int, jobs_per_process: int = 1, cores: int | None = None
) -> Generator[JobEnd, None, None]:
    """Runs `processes` jobs at a time on `cores`, by default all, and yields each as it ends.

    A process is replaced after `jobs_per_process`, because TensorFlow keeps memory from each run.
    """
    import joblib
    import pebble

    threads = max(1, (cores or joblib.cpu_count()) // processes)
    spawn = multiprocessing.get_context("spawn")  # TensorFlow does not survive a fork.
    size = min(processes, len(jobs))
    pool = pebble.ProcessPool(size, jobs_per_process, start_worker, [threads], spawn)
    try:
        futures: dict[Future[str | None], Job] = {
            pool.schedule(_perform, [job]): job for job in jobs
        }
        for future in as_completed(futures):
            try:
                failure = future.result()
            except pebble.ProcessExpired as error:
                failure = f"Its process died with status {error.exitcode}."
            except Exception as error:
                failure = f"The pool could not run it: {error}"
            yield futures[future], failure
    finally:
        pool.stop()
        pool.join()


def run_on_cluster(jobs: Sequence[Job], scheduler: str) -> Generator[JobEnd, None, None]:
    """Runs one on each of the cluster's threads. Its workers must see the same files."""
    with cluster.connected(scheduler) as client, cluster.failures_explained(scheduler):
        import distributed

        futures = {
            client.submit(_run_in_child, job, pure=False, priority=-i): job
            for i, job in enumerate(jobs)
        }
        for future in distributed.as_completed(futures, loop=client.loop):
            if future.status == "error":
                yield futures[future], f"The cluster could not run it: {future.exception()}"
            else:
                yield futures[future], future.result()


def _run_in_child(job: Job) -> str | None:
    """A Dask worker's threads share a process, and so would share seeds, output and a crash."""
    # Python forbids a daemon, as that worker is, to have children that it might orphan. Ours end
    # with their parent.
    multiprocessing.current_process().daemon = False
    with contextlib.closing(run_locally([job], 1, cores=1)) as ends:
        return next(ends)[1]


def start_worker(threads: int) -> None:
    """Holds a new process to `threads`, and makes it end with its parent."""
    from threadpoolctl import threadpool_limits

    for name in ("TF_NUM_INTEROP_THREADS", "LOKY_MAX_CPU_COUNT", "RAYON_NUM_THREADS"):
        os.environ.setdefault(name, str(threads))
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ["OMP_NUM_THREADS"] = str(threads)
        threadpool_limits(threads)  # NumPy's BLAS is loaded already.
    with contextlib.suppress(SystemExit):
        console.run(lambda _: None, [])  # Its log then reads as a command's messages do.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # That is how the pool ends its workers.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _perform(job: Job) -> str | None:
    """Returns why the job failed, if it did."""
    try:
        job.log.parent.mkdir(parents=True, exist_ok=True)
        with open(job.log, "ab") as log:
            for stream in (1, 2):
                os.dup2(log.fileno(), stream)
        for step in job.steps:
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
