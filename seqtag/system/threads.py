"""Sharing out work among our own threads, and holding the BLAS to one thread meanwhile."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

_A = TypeVar("_A")
_B = TypeVar("_B")

_lock = threading.Lock()
_restore = contextlib.ExitStack()
_holders = 0
_own = threading.local()


@functools.cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  # Compiled code uses SciPy's BLAS, which must be loaded first.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so it lasts until its last holder leaves."""
    global _holders
    with _lock:
        if not _holders:
            _restore.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _restore.close()


@contextlib.contextmanager
def alone() -> Iterator[None]:
    """Within this, the calling thread has no use for others, as they have work of their own."""
    _own.alone = True
    try:
        yield
    finally:
        _own.alone = False


def side_by_side(function: Callable[[_A], _B], batches: Sequence[_A]) -> Iterator[_B]:
    """Yields `function` of each batch, on a thread for each core if there are several batches."""
    if len(batches) < 2:
        yield from map(function, batches)
        return
    with ThreadPoolExecutor(useful_threads()) as pool:
        yield from pool.map(function, batches)


def useful_threads() -> int:
    """One for each core that this process may use, up to eight: each holds working memory."""
    return 1 if getattr(_own, "alone", False) else _cores()


@functools.cache
def _cores() -> int:
    from joblib import cpu_count

    return int(min(cpu_count(), 8))
