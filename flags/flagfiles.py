"""Flagfiles, in absl's syntax. absl itself would read them in the locale's encoding."""

from __future__ import annotations

import locale
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from seqtag.system.errors import UserError


class Argument(NamedTuple):
    """One argument, and the `flagfile` that it came from, or None if it was typed."""

    text: str
    flagfile: str | None


def expand(argv: Iterable[str], within: tuple[str, ...] = ()) -> list[Argument]:
    """`argv` with each --flagfile replaced by its lines. `within` are the files being read."""
    origin = within[-1] if within else None
    arguments: list[Argument] = []
    rest = iter(argv)
    for text in rest:
        name, equals, path = text.partition("=")
        if text == "--":
            arguments += [Argument(each, origin) for each in (text, *rest)]
        elif name not in ("--flagfile", "-flagfile"):
            arguments.append(Argument(text, origin))
        elif not equals and not (path := next(rest, "")):
            raise UserError("--flagfile needs the name of a file.")
        elif (path := os.path.expanduser(path.strip())) and path not in within:
            arguments += expand(_lines(path), (*within, path))
    return arguments


def _lines(path: str) -> list[str]:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read the flagfile {path}: {error.strerror}.") from error
    if b"\0" in data:
        raise UserError(f"The flagfile {path} is not UTF-8 text. Save it as UTF-8.")
    lines = (_decoded(line).strip() for line in data.splitlines())
    return [line for line in lines if line and not line.startswith(("#", "//"))]


def _decoded(line: bytes) -> str:
    """UTF-8, unless the line is not, or this locale could not name a file so."""
    try:
        text = line.decode("utf-8-sig")
        os.fsencode(text)
    except UnicodeError:
        return line.decode(locale.getpreferredencoding(False), "surrogateescape")
    return text
