"""One function over a stream of items, in other processes, with the results in order.

Only a few items are in flight, so memory is flat. What a dead worker held is done again.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent import futures
from typing import Any, TypeVar

from experiments.cli import console, workers
from seqtag.system import cluster, threads
from seqtag.system.errors import UserError

_A = TypeVar("_A")
_B = TypeVar("_B")

_IN_FLIGHT = 2  # For each worker: the item in hand, and the next.
_TRIES = 3
_POLL_SECONDS = 0.2


def locally(
    function: Callable[[_A], _B], items: Iterable[_A], processes: int
) -> Generator[_B, None, None]:
    """Uses up to `processes`, each with one thread. Closing the generator ends them."""
    own = [_Worker() for _ in range(processes)]
    try:
        started = (own[i % processes].start(function, item) for i, item in enumerate(items))
        yield from _in_order(started, lambda: processes)
    finally:
        _end([worker.pool for worker in own])


def on_cluster(
    function: Callable[[_A], _B], items: Iterable[_A], scheduler: str
) -> Generator[_B, None, None]:
    """Uses each of the cluster's threads. `function` is sent once, so it may be large."""
    with cluster.connected(scheduler) as client, cluster.failures_explained(scheduler, False):
        with warnings.catch_warnings():
            # Data that is scattered dies with its workers, but the scheduler keeps a task's.
            warnings.filterwarnings("ignore", "Sending large graph")
            sent = client.submit(_itself, function, pure=False)
        started = (
            client.submit(_call_alone, sent, _Opaque(item), pure=False).result for item in items
        )
        yield from _in_order(started, lambda: max(1, len(cluster.slots(client))))


def _in_order(
    started: Iterable[Callable[[], _B]], count_workers: Callable[[], int]
) -> Generator[_B, None, None]:
    """Each of `started` waits for its result. If reading fails, what came before is still given."""
    waiting: deque[Callable[[], _B]] = deque()
    coming = iter(started)
    while True:
        try:
            waiting.append(next(coming))
        except Exception as end:
            yield from (result() for result in waiting)
            if isinstance(end, StopIteration):
                return
            raise
        while len(waiting) > _IN_FLIGHT * count_workers():
            yield waiting.popleft()()


class _Worker:
    """A process that starts on first use, and again if it dies.

    It has a pool to itself, as one that is killed in mid-message spoils its pool's pipe.
    """

    def __init__(self) -> None:
        self.pool = self._new_pool()

    @staticmethod
    def _new_pool() -> Any:
        import pebble

        return pebble.ProcessPool(
            1, 0, workers.start_worker, [1], multiprocessing.get_context("spawn")
        )

    def start(
        self, function: Callable[[_A], _B], item: _A, tries: int = _TRIES
    ) -> Callable[[], _B]:
        """Begins the call, and returns a function that waits for its result."""
        import pebble

        pool, future = self.pool, futures.Future[_B]()
        with contextlib.suppress(RuntimeError):  # The pool is broken, which `result` will see.
            future = pool.schedule(function, [item])

        def result() -> _B:
            if pool is not self.pool:  # It was ended for an earlier item, which spoils this one.
                return self.start(function, item, tries)()
            while pool.active and not future.done():
                futures.wait([future], _POLL_SECONDS)
            with contextlib.suppress(pebble.ProcessExpired, futures.BrokenExecutor):
                if future.done():
                    return future.result()
            if tries == 1:
                raise UserError("Worker processes keep dying. Lower `jobs` if memory is short.")
            console.logger.warning("A worker process died. Another is doing its work again.")
            _end([pool])
            self.pool = self._new_pool()
            return self.start(function, item, tries - 1)()

        return result


def _end(pools: list[Any]) -> None:
    for pool in pools:
        pool.stop()
    for pool in pools:
        pool.join()


def _itself(function: _A) -> _A:
    return function


class _Opaque:
    """Keeps Dask from searching every element of an item for tasks."""

    def __init__(self, item: Any) -> None:
        self.item = item


def _call_alone(function: Callable[[Any], _B], wrapped: _Opaque) -> _B:
    with threads.alone():
        return function(wrapped.item)
