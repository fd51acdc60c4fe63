"""How a library tells its caller how far it is, without printing."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """`done` of `total` units of `task`, with the latest figure as `note`."""

    task: str
    done: int
    total: int
    note: str = ""


OnProgress = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The default listener."""
