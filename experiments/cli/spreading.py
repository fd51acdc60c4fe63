"""One function over a stream of items, in other processes, with the results in order.

Only a few items are in flight, so memory is flat. What a dead worker held is done again.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from experiments.cli import console
from seqtag.system import cluster, pools, threads

_A = TypeVar("_A")
_B = TypeVar("_B")

_IN_FLIGHT = 2  # For each worker: the item in hand, and the next.
_TRIES = 3


def locally(
    function: Callable[[_A], _B], items: Iterable[_A], processes: int
) -> Generator[_B, None, None]:
    """Uses up to `processes`, each with one thread. Closing the generator ends them."""
    try:
        with pools.local(processes, console.take_streams, tries=_TRIES) as submit:
            started = (submit(partial(function, item)) for item in items)
            yield from _in_order(started, lambda: processes)
    except pools.WorkerDied as error:
        advice = "Worker processes keep dying. Lower `jobs` if memory is short."
        raise pools.WorkerDied(advice) from error


def if_many(
    function: Callable[[_A], _B],
    here: Callable[[_A], _B],
    items: Iterable[_A],
    fewest: int,
    most_processes: int,
) -> Generator[_B, None, None]:
    """`locally` on each core, given at least the `fewest` items that repay starting processes.

    Else, or from where workers fail, this process calls `here`, which does as `function` does.
    """
    undone, failures = deque[_A](), list[Exception]()

    def read() -> Iterator[_A]:
        try:
            for item in items:
                undone.append(item)
                yield item
        except Exception as error:  # What came before is still given.
            failures.append(error)

    coming = read()
    are_many = len(list(islice(coming, fewest))) == fewest
    if are_many and (processes := min(threads.useful_threads(), most_processes)) > 1:
        try:
            with closing(locally(function, chain(list(undone), coming), processes)) as results:
                for result in results:
                    undone.popleft()
                    yield result
        except pools.WorkerDied:
            console.logger.warning("Worker processes cannot run here, so one process goes on.")
    for _ in chain(range(len(undone)), coming):
        yield here(undone.popleft())
    if failures:
        raise failures[0]


def on_cluster(
    function: Callable[[_A], _B], items: Iterable[_A], scheduler: str
) -> Generator[_B, None, None]:
    """Uses each of the cluster's threads. `function` is sent once, so it may be large."""
    with cluster.connected(scheduler) as client, cluster.failures_explained(scheduler, False):
        sent = cluster.send(client, "function", function)
        started = (cluster.submit(client, "call", partial(_alone, item), sent) for item in items)
        yield from _in_order(started, lambda: max(1, len(cluster.slots(client))))


def _in_order(started: Iterator[Future[_B]], count_workers: Callable[[], int]) -> Iterator[_B]:
    """If reading fails, what came before is still given."""
    waiting: deque[Future[_B]] = deque()
    while True:
        try:
            waiting.append(next(started))
        except Exception as end:
            yield from (future.result() for future in waiting)
            if isinstance(end, StopIteration):
                return
            raise
        while len(waiting) > _IN_FLIGHT * count_workers():
            yield waiting.popleft().result()


def _alone(item: _A, function: Callable[[_A], _B]) -> _B:
    with threads.alone():
        return function(item)
