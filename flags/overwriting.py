"""The rule for every command: no output replaces an input, a model's file or a person's work."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from seqtag.formats import brat
from seqtag.formats.parts import own_outputs
from seqtag.system import receipts
from seqtag.system.errors import UserError
from seqtag.tagging import model_folder


class GivenPath(NamedTuple):
    """A file or folder to read, and the `role` that it was given in. "-" is standard input."""

    role: str
    path: str


def check(inputs: Iterable[GivenPath], output: str) -> None:
    """Raises if writing `output` would replace one of `inputs`, under any name, or harm a model."""
    real = Path(os.path.realpath(output))  # Where the writer will put it.
    target = _identity("-" if output == "-" else str(real), sys.stdout)
    if target is None:
        return
    name = "Standard output" if output == "-" else output
    for role, path in inputs:
        if output != "-" and os.path.isdir(path) and _is_passed_over(real, path):
            continue
        if any(_identity(file, sys.stdin) == target for file in _files(path)):
            what = "standard input" if path == "-" else f"{role} {path}"
            raise UserError(f"{name} is an input too ({what}). Write to another file.")
    if real.name in model_folder.own_files(real.parent):
        raise UserError(f"{name} is part of the model in {real.parent}. Write to another file.")


def check_own(output: str, command: str) -> None:
    """Raises if `output` is a file with anything in it but what `command` last wrote there."""
    real = os.path.realpath(output)
    if output == "-" or not os.path.isfile(real) or not os.path.getsize(real):
        return
    if (writer := receipts.writer_of(real)) != command:
        cause = f"{writer} wrote it" if writer else f"is not an unchanged output of {command}"
        raise UserError(
            f"{output} exists, and {cause}. Write to another file, or replace it with --overwrite."
        )


def _is_passed_over(file: Path, folder: str) -> bool:
    """Whether a command that reads `folder` skips `file` as an earlier output."""
    return own_outputs.is_one(str(file)) and not brat.holds(Path(folder))


def _identity(path: str, stream: IO[str]) -> tuple[int, int | str] | None:
    """What a regular file is known by, whatever links lead to it. None for anything else."""
    try:
        status = os.fstat(stream.fileno()) if path == "-" else os.stat(path)
    except (OSError, ValueError, AttributeError):  # It is not there, or the stream is closed.
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return status.st_dev, status.st_ino or os.path.realpath(path)  # Some drives number no files.


def _files(path: str) -> Iterator[str]:
    """The files that a command may read when given `path`."""
    if path == "-" or not os.path.isdir(path):
        yield from (path, *map(str, brat.texts_of([path])))
    elif own := model_folder.own_files(Path(path)):
        yield from (os.path.join(path, name) for name in own)
    else:
        yield from map(str, Path(path).rglob("*"))
