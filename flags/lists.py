"""The values of flags that are lists with commas between."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from seqtag.system.errors import UserError, unknown

_T = TypeVar("_T")


def _parts(value: str) -> list[str]:
    return [part.strip() for part in value.split(",") if part.strip()]


def names(what: str, value: str, choices: Sequence[str]) -> list[str]:
    """The distinct names in `value`. Each must be one of `choices`, which are kinds of `what`."""
    found = list(dict.fromkeys(_parts(value)))
    for name in found or [""]:
        if name not in choices:
            raise unknown(what, name, choices)
    return found


def numbers(flag: str, value: str, kind: Callable[[str], _T]) -> list[_T]:
    """The distinct numbers in the `value` of `flag`, of which there must be at least one."""
    try:
        found = list(dict.fromkeys(map(kind, _parts(value))))
    except ValueError:
        found = []
    if not found:
        raise UserError(f"--{flag} must be numbers with commas between, not {value!r}.")
    return found
