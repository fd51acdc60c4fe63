"""Calling functions in other processes of this machine. `cluster` does so on other machines."""

from __future__ import annotations

import contextlib
import functools
import logging
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from typing import Any

from seqtag.system.errors import UserError

logger = logging.getLogger(__name__)

Submit = Callable[[Callable[[], Any]], futures.Future[Any]]

_POLL_SECONDS = 0.2


class WorkerDied(UserError):
    """A call's process died before it answered."""


@contextlib.contextmanager
def local(
    size: int, prepare: Callable[[], object], *, threads: int = 1, calls: int = 0, tries: int = 1
) -> Iterator[Submit]:
    """Yields a function that submits a call to one of `size` processes. None outlasts the block.

    A killed process fails only the call that it held. For that, each has a Pebble pool to itself:
    one that is killed in mid-message spoils its pool's pipe. In the pools of the standard library
    and of joblib, it fails every call or leaves one waiting for good.

    Args:
        prepare: What each process calls first.
        threads: How many each process may use.
        calls: After this many, a process is replaced. 0 is never.
        tries: How many processes a call may kill before it raises `WorkerDied`.
    """
    import pebble

    spawn = multiprocessing.get_context("spawn")  # TensorFlow does not survive a fork.
    new_pool = functools.partial(pebble.ProcessPool, 1, calls, _start, [threads, prepare], spawn)
    try:
        idle, ending = [new_pool() for _ in range(size)], threading.Event()
    except OSError as error:  # Some containers have no shared memory for its locks.
        raise WorkerDied(f"No worker process can be started: {error}.") from error

    def call(function: Callable[[], Any], tries: int = tries) -> Any:
        pool, status = idle.pop(), ""
        try:
            future = futures.Future[Any]()
            with contextlib.suppress(RuntimeError):  # The pool is broken, so it is not active.
                future = pool.schedule(function)
            while pool.active and not future.done() and not ending.is_set():
                futures.wait([future], _POLL_SECONDS)
            if isinstance(error := future.done() and future.exception(), pebble.ProcessExpired):
                status = f" with status {error.exitcode}"
            elif future.done() and not isinstance(error, futures.BrokenExecutor):
                return future.result()
            pool.stop()
            pool.join()
            pool = new_pool()
        finally:
            idle.append(pool)
        if tries == 1 or ending.is_set():
            raise WorkerDied(f"Its process died{status}.")
        logger.warning("A worker process died. Another is doing its work again.")
        return call(function, tries - 1)

    callers = futures.ThreadPoolExecutor(size)
    try:
        yield lambda function: callers.submit(call, function)
    finally:
        ending.set()
        callers.shutdown(cancel_futures=True)
        for pool in idle:
            pool.stop()
        for pool in idle:
            pool.join()


def _start(threads: int, prepare: Callable[[], object]) -> None:
    from threadpoolctl import threadpool_limits

    for name in ("TF_NUM_INTEROP_THREADS", "LOKY_MAX_CPU_COUNT", "RAYON_NUM_THREADS"):
        os.environ.setdefault(name, str(threads))
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ["OMP_NUM_THREADS"] = str(threads)
        threadpool_limits(threads)  # NumPy's BLAS is loaded already.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    prepare()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
