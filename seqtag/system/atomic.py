"""Writing that either finishes or changes nothing, and leaves nothing behind for long."""

from __future__ import annotations

import contextlib
import glob
import logging
import os
import shutil
import stat
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike

logger = logging.getLogger(__name__)

_LOCK = ".lock"
# On Windows a file would carry a private folder's access list to its destination.
_PRIVATE = 0o700 if os.name == "posix" else 0o777
_watchers: list[Callable[[Path, Path], None]] = []


@contextlib.contextmanager
def replacing(destination: PathLike) -> Iterator[Path]:
    """Yields a path to write a file or a new folder at, and moves it to `destination` on success.

    A file keeps the permissions of the one that it replaces.
    """
    final = Path(os.path.realpath(destination))
    with explained(destination), drafting(final) as draft:
        yield draft
        finish(draft, like=final)
        for watcher in _watchers:
            watcher(final, draft)
        os.replace(draft, final)


@contextlib.contextmanager
def watched(watcher: Callable[[Path, Path], None]) -> Iterator[None]:
    """Shows `watcher` each real path and its finished draft. It may raise to stop the move."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


@contextlib.contextmanager
def explained(destination: PathLike) -> Iterator[None]:
    """Turns the failure of a write that has changed nothing into a message."""
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Cannot write {destination}: {error.strerror or error}. What was there is unchanged."
        ) from error


@contextlib.contextmanager
def drafting(destination: Path) -> Iterator[Path]:
    """Yields a free path in a hidden folder beside `destination`, which is removed afterwards.

    Only this user can enter the folder. A lock in it tells a live writer from a killed one.
    """
    destination.parent.mkdir(parents=True, exist_ok=True)
    remove_drafts(destination)
    with contextlib.ExitStack() as cleanup:
        # Until it is locked, another writer may take the folder for a dead one's and remove it.
        # Where files cannot be locked at all, none does, and the last folder serves unlocked.
        for _ in range(3):
            cleanup.close()
            folder = destination.with_name(f".{destination.name}.{uuid.uuid4().hex[:8]}.partial")
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            folder.mkdir(_PRIVATE)
            if cleanup.enter_context(_locked(folder)) and (folder / _LOCK).exists():
                break
        yield folder / ".draft"


def finish(draft: Path, like: Path) -> None:
    """Flushes `draft` to the disk. A file gets the owner and permissions of `like`, if any."""
    for file in [draft] if draft.is_file() else filter(Path.is_file, draft.rglob("*")):
        with open(file, "rb+") as handle:
            os.fsync(handle.fileno())
    if not like.is_file():
        return
    status = like.stat()
    if hasattr(os, "chown"):
        for owner in (-1, status.st_uid):  # Any member may keep the group; only root, the owner.
            with contextlib.suppress(OSError):
                os.chown(draft, owner, status.st_gid)
    with contextlib.suppress(OSError):  # Some drives keep no permissions.
        draft.chmod(stat.S_IMODE(status.st_mode))


def drafts(destination: Path, ending: str = "partial") -> list[Path]:
    """The hidden work of the writers of `destination`, live or dead."""
    pattern = f".{glob.escape(destination.name)}.{'[0-9a-f]' * 8}.{ending}"
    return sorted(path for path in destination.parent.glob(pattern) if not path.is_symlink())


def remove_drafts(destination: Path) -> None:
    """Removes what killed writers of `destination` left behind."""
    for draft in drafts(destination):
        with contextlib.suppress(OSError):
            with _locked(draft) as abandoned:
                if abandoned:
                    shutil.rmtree(draft, ignore_errors=True)
            if abandoned:
                draft.rmdir()  # Windows could not remove it while the lock was held.


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Yields whether the lock of `folder` could be had at once."""
    import filelock

    lock = filelock.FileLock(folder / _LOCK)
    try:
        with contextlib.suppress(OSError, NotImplementedError):
            lock.acquire(timeout=0)
        yield lock.is_locked
    finally:
        lock.release()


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


def write_text(destination: PathLike, text: str) -> None:
    """Writes a UTF-8 file atomically. A path in `text` that is not UTF-8 keeps its bytes."""
    with replacing(destination) as draft:
        draft.write_text(text, encoding="utf-8", errors="surrogateescape")
