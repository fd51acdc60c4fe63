"""Inner loops that are compiled only once there is work enough to repay loading numba."""

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Callable
from typing import Any, TypeVar

_T = TypeVar("_T")

_INTERPRETED_STEPS = 200_000  # Python takes less time for these than numba takes to load.
_unregistered: list[Callable[..., Any]] = []


def deferred_kernel(steps: Callable[..., int]) -> Callable[[Callable[..., _T]], Callable[..., _T]]:
    """Runs a function as Python at first, and then as a `kernel` if numba is installed.

    It is compiled without fast maths, so both forms give the same bits. It must not divide by zero.

    Args:
        steps: From the function's arguments to how often its innermost loop will run.
    """

    def deferred(function: Callable[..., _T]) -> Callable[..., _T]:
        if importlib.util.find_spec("numba") is None:
            return function
        done = 0

        @functools.cache
        def compiled() -> Callable[..., _T]:
            from seqtag.system.kernels import kernel

            register_steps()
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


def inner_step(
    without_numba: Callable[..., Any],
) -> Callable[[Callable[..., _T]], Callable[..., _T]]:
    """Marks a loop that a `deferred_kernel` calls, and gives its form in NumPy.

    The loop must be in the kernel's file, since numba's cache notices a change to no other.
    """

    def chosen(loop: Callable[..., _T]) -> Callable[..., _T]:
        if importlib.util.find_spec("numba") is None:
            return without_numba
        _unregistered.append(loop)
        return loop

    return chosen


def register_steps() -> None:
    """Lets compiled code call every `inner_step` so far. This loads numba."""
    from numba.extending import register_jitable

    for loop in list(_unregistered):
        register_jitable(forceinline=True)(loop)
    _unregistered.clear()
