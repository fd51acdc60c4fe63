"""Writing that either finishes or changes nothing."""

from __future__ import annotations

import contextlib
import glob
import logging
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike

logger = logging.getLogger(__name__)


@contextlib.contextmanager
def replacing(destination: PathLike) -> Iterator[Path]:
    """Yields a path to write a file or folder at, and moves it to `destination` on success."""
    final = Path(os.path.realpath(destination))
    draft = final.with_name(f".{final.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        for file in [draft] if draft.is_file() else filter(Path.is_file, draft.rglob("*")):
            with open(file, "rb+") as handle:
                os.fsync(handle.fileno())
        if draft.is_dir() and final.is_dir():
            _swap(draft, final)
        else:
            os.replace(draft, final)
    except OSError as error:
        raise UserError(
            f"Cannot write {destination}: {error.strerror or error}. What was there is unchanged."
        ) from None
    finally:
        with contextlib.suppress(OSError):
            shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def _swap(draft: Path, final: Path) -> None:
    """A folder cannot be renamed over another, so the old one steps aside until the new is in."""
    previous = draft.with_suffix(".previous")
    os.replace(final, previous)
    try:
        os.replace(draft, final)
    except BaseException:
        os.replace(previous, final)
        raise
    shutil.rmtree(previous, ignore_errors=True)


@contextlib.contextmanager
def alone(path: Path) -> Iterator[Path]:
    """Yields `path` once no other process is working on it. A killed one's claim lapses."""
    import filelock

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path.with_name(f".{path.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        logger.info("Waiting for another process that is making %s", path)
        lock.acquire()
    try:
        yield path
    finally:
        lock.release()


def remove_drafts(destination: Path) -> None:
    """Removes what a killed writer of the file `destination` left behind."""
    for draft in destination.parent.glob(f".{glob.escape(destination.name)}.*.partial"):
        draft.unlink(missing_ok=True)


def write_text(destination: PathLike, text: str) -> None:
    """Writes a UTF-8 file atomically."""
    with replacing(destination) as draft:
        draft.write_text(text, encoding="utf-8")
