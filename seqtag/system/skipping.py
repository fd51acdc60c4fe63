"""What cannot be read is named and counted, and the rest is read."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator

from seqtag.system.errors import UserError

logger = logging.getLogger(__name__)


class Skips:
    """Call it with the cause of each file, or part of one, that is left out."""

    total = 0  # In this process. A command that adds to it ends with a status that says so.

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, cause: object) -> None:
        self.count += 1
        Skips.total += 1
        logger.warning("Skipped: %s", cause)

    @contextlib.contextmanager
    def of(self, name: str) -> Iterator[None]:
        """Skips what is called `name` if the block refuses it."""
        try:
            yield
        except UserError as error:
            self(error if str(error).startswith(name) else f"{name}: {error}")
