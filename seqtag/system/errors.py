"""The one error that a user can cause and mend."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class UserError(ValueError):
    """Bad input or settings. The message says what was found, where, and what to do."""


class NoTags(UserError):
    """A file that was to be labelled has no tags at all."""


def error_at(file: str, line: int, problem: str) -> UserError:
    """An error about one line of a file."""
    return UserError(f"{file}, line {line}: {problem}")


def unknown(kind: str, name: str, choices: Iterable[str]) -> UserError:
    """An error about a name that is not among `choices`."""
    choices = list(choices)
    spelling = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(str(name).lower(), spelling, n=1)
    hint = f" Did you mean {spelling[close[0]]}?" if close else ""
    return UserError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices)}.")


def excerpt(text: str, width: int = 60) -> str:
    """`text` quoted for a message: short, and with control characters made visible."""
    return repr(text if len(text) <= width else text[:width] + "...")
