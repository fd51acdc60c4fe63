"""Which files a command wrote, so that they can be told from a person's work.

A receipt is kept in the user's cache. It has the command's name, and digests of the file's path
and content. A file whose receipt is lost counts as a person's.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
from pathlib import Path

from seqtag.system import cache
from seqtag.system.textfile import PathLike


def keep(path: PathLike, content: Path, writer: str) -> None:
    """Notes that `writer` is putting the file `content` at `path`."""
    with contextlib.suppress(OSError):
        receipt = _place(path)
        receipt.parent.mkdir(0o700, parents=True, exist_ok=True)
        receipt.write_text(f"{_digest(content)} {writer}", "utf-8")


def writer_of(path: PathLike) -> str | None:
    """The command that wrote this file, unless it has been changed since."""
    try:
        digest, _, writer = _place(path).read_text("utf-8", "replace").partition(" ")
        return writer if digest == _digest(path) else None
    except OSError:
        return None


def _place(path: PathLike) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    return cache.folder("receipts") / name


def _digest(path: PathLike) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
