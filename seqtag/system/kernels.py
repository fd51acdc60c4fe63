"""Compiling the inner loops with numba."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numba

_F = TypeVar("_F", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[_F], _F]:
    """`numba.njit` with `options`, releasing the GIL, and cached on disk if there is a place.

    Where the installation and the home folder are read-only, each process compiles for itself.
    """

    def compiled(function: _F) -> _F:
        try:
            return numba.njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # numba found no folder that it can write to.
            return numba.njit(nogil=True, **options)(function)

    return compiled
