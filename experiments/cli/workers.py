"""Running commands in other processes, here or on a Dask cluster, so that one may fail alone.

Run as a module, this is the worker: it reads a job from each line of its input, and answers with
a line. It ends when its input does, so it never outlives the process that started it.
"""

from __future__ import annotations

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from experiments.cli import console
from seqtag.system import cluster
from seqtag.system.errors import UserError

_REUSE_SECONDS = 120  # Starting takes seconds, but TensorFlow keeps memory from each run.


class Work(NamedTuple):
    """Command lines to run in order, what to call them, and the file for their output."""

    name: str
    commands: list[list[str]]
    log: str


Ended = tuple[Work, str | None]  # With why it failed, if it did.


class _Worker:
    """A process that is started when it is needed, with `cores` for its libraries' threads."""

    def __init__(self, cores: int) -> None:
        names = ("TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
        self._environment = dict.fromkeys(names, str(cores)) | os.environ
        self._process: subprocess.Popen[str] | None = None
        self._started = 0.0

    def run(self, work: Work) -> Ended:
        if self._process is None:
            self._started = time.monotonic()
            self._process = subprocess.Popen(
                [sys.executable, "-m", __spec__.name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._environment,
                text=True,
                start_new_session=True,  # Ctrl-C is the parent's to answer.
            )
        process, answer = self._process, ""
        with contextlib.suppress(OSError, ValueError):
            print(json.dumps(work), file=process.stdin, flush=True)
            answer = next(process.stdout or iter(()), "")
        failure = (
            json.loads(answer) if answer else f"Its process died with status {process.wait()}."
        )
        if failure or time.monotonic() - self._started > _REUSE_SECONDS:
            self.close()
        return work, failure

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.wait()
            with contextlib.suppress(OSError):
                for pipe in filter(None, (process.stdin, process.stdout)):
                    pipe.close()


def here(works: Sequence[Work], jobs: int) -> Generator[Ended, None, None]:
    """Runs `jobs` at a time, and yields each as it ends."""
    from joblib import cpu_count

    workers = [_Worker(max(1, cpu_count() // jobs)) for _ in range(jobs)]
    idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(work: Work) -> Ended:
        worker = idle.get()
        try:
            return worker.run(work)
        finally:
            idle.put(worker)

    pool = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([pool.submit(run, work) for work in works]):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.close()


def on_cluster(works: Sequence[Work], scheduler: str) -> Generator[Ended, None, None]:
    """Runs one on each of the cluster's threads. Its workers must see the same files."""
    with cluster.connected(scheduler) as client, cluster.failures_explained(scheduler):
        import distributed

        futures = {
            client.submit(_once, work, pure=False, priority=-i): work
            for i, work in enumerate(works)
        }
        for future in distributed.as_completed(futures, loop=client.loop):
            if future.status == "error":
                yield futures[future], f"The cluster could not run it: {future.exception()}"
            else:
                yield future.result()


def _once(work: Work) -> Ended:
    with contextlib.closing(_Worker(1)) as worker:
        return worker.run(work)


def _perform(work: Work) -> str | None:
    from experiments.__main__ import dispatch

    try:
        Path(work.log).parent.mkdir(parents=True, exist_ok=True)
        with open(work.log, "a") as log:
            for stream in (1, 2):
                os.dup2(log.fileno(), stream)
        for command in work.commands:
            dispatch(command)
    except (UserError, OSError) as error:
        return str(error)
    except Exception as error:
        traceback.print_exc()
        return f"{type(error).__name__}: {error}"
    finally:
        sys.stdout.flush()
    return None


def _serve(argv: Sequence[str]) -> None:
    answers = os.fdopen(os.dup(1), "w")
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            lines.put(line)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        print(json.dumps(_perform(Work(*json.loads(lines.get())))), file=answers, flush=True)


if __name__ == "__main__":
    console.run(_serve)
