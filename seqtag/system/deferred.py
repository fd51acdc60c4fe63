"""Inner loops that are compiled only once there is work enough to repay loading numba."""

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Callable
from typing import Any, TypeVar

_T = TypeVar("_T")

_INTERPRETED_STEPS = 200_000  # Python takes less time for these than numba takes to load.


def deferred_kernel(
    steps: Callable[..., int], without_numba: Callable[..., Any] | None = None
) -> Callable[[Callable[..., _T]], Callable[..., _T]]:
    """Runs a function as Python at first, and then as a `kernel`.

    It is compiled without fast maths, so both forms give the same bits. It must not divide by zero.

    Args:
        steps: From the function's arguments to how often its innermost loop will run.
        without_numba: A faster form to run if numba is not installed.
    """

    def deferred(function: Callable[..., _T]) -> Callable[..., _T]:
        if importlib.util.find_spec("numba") is None:
            return without_numba or function
        done = 0

        @functools.cache
        def compiled() -> Callable[..., _T]:
            from seqtag.system.kernels import kernel

            return kernel(error_model="numpy")(function)

        @functools.wraps(function)
        def run(*arguments: Any) -> _T:
            nonlocal done
            if "numba" in sys.modules:  # A neural model has loaded it, so nothing is to be saved.
                return compiled()(*arguments)
            if done <= _INTERPRETED_STEPS:
                done += steps(*arguments)
            return (function if done <= _INTERPRETED_STEPS else compiled())(*arguments)

        return run

    return deferred
