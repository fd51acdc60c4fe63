"""Calls in a process of their own, for a native library that a bad file may crash or swamp.

Its memory is limited on Linux, and its time on every system. Unlike those of `pools`, it does not
import the caller's script again, so a library may start it unasked.
"""

from __future__ import annotations

import atexit
import concurrent.futures
import contextlib
import faulthandler
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from seqtag.system import limits

_T = TypeVar("_T")

_IDLE_SECONDS = 10  # After this the process ends, and another starts when it is needed.
_turn = threading.Lock()
_pools: list[Any] = []
atexit.register(_pools.clear)  # A pool that outlives its library's modules prints an error.


class Stopped(Exception):
    """The call crashed, or ran out of memory or time."""


def call(function: Callable[..., _T], *arguments: object) -> _T:
    """What `function` returns or raises there. Calls take turns."""
    from joblib.externals import loky

    with _turn:
        if not _pools:
            options: dict[str, Any] = {
                "initializer": _confine,
                "initargs": (limits.CONFINED_BYTES,),
            }
            options["env"] = {"OPENBLAS_NUM_THREADS": "1"}  # Each thread's buffer would count.
            _pools.append(loky.ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, **options))
        future = _pools[0].submit(function, *arguments)
        try:
            result: _T = future.result(limits.CONFINED_SECONDS)
        except (loky.BrokenProcessPool, concurrent.futures.TimeoutError, MemoryError) as error:
            end()
            raise Stopped from error
        except KeyboardInterrupt:
            end()
            raise
        return result


def end() -> None:
    """Ends the process, even in the middle of a call."""
    while _pools:
        _pools.pop().shutdown(kill_workers=True)


def _confine(memory: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The caller is told too, and ends it.
    faulthandler.disable()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # The user's own limit is lower.
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
