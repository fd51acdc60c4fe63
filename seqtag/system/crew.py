"""Long tasks on threads of their own, which report to the calling thread and stop when it does."""

from __future__ import annotations

import contextlib
import functools
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, TypeVar

_T = TypeVar("_T")

_own = threading.local()


class _Crew:
    def __init__(self) -> None:
        self.calls = queue.SimpleQueue[Callable[[], object]]()
        self.stopped, self.turn = threading.Event(), threading.RLock()


def results(tasks: Sequence[Callable[[], _T]], size: int) -> list[_T]:
    """What each task returns, with `size` of them running at a time. No thread outlasts the call.

    If one fails, or the caller is interrupted, the others end at their next `check`.

    >>> results([lambda: "first", lambda: "second"], 2)
    ['first', 'second']
    """
    if min(size, len(tasks)) < 2:
        return [task() for task in tasks]
    crew, found = _Crew(), dict[int, _T]()

    def keep(number: int, future: Future[_T]) -> None:
        found[number] = future.result()

    def ended(number: int, future: Future[_T]) -> None:
        crew.calls.put(functools.partial(keep, number, future))

    pool = ThreadPoolExecutor(size, initializer=setattr, initargs=(_own, "crew", crew))
    try:
        for number, task in enumerate(tasks):
            pool.submit(task).add_done_callback(functools.partial(ended, number))
        while len(found) < len(tasks):
            crew.calls.get()()
    finally:
        crew.stopped.set()
        pool.shutdown(cancel_futures=True)
    return [found[number] for number in range(len(tasks))]


def tell(listener: Callable[..., object], *arguments: Any) -> None:
    """Has `listener` called on the thread that gave this one its task. It is also a `check`."""
    if crew := getattr(_own, "crew", None):
        check()
        crew.calls.put(functools.partial(listener, *arguments))
    else:
        listener(*arguments)


def check() -> None:
    """Ends this thread's task if its result is no longer wanted."""
    if (crew := getattr(_own, "crew", None)) and crew.stopped.is_set():
        raise CancelledError


@contextlib.contextmanager
def turn() -> Iterator[None]:
    """One of a crew's tasks is within this at a time. It is for work that uses every core."""
    crew = getattr(_own, "crew", None)
    with crew.turn if crew else contextlib.nullcontext():
        check()
        yield
