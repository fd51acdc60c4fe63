"""The model folder: `model.json` and the files whose checksums it lists. Nothing in it is code.

No platform-neutral call swaps two folders, so a model is replaced inside its folder. One rename
puts the whole new model in the subfolder `.next`, and from then on it is the one that is read. Its
files then move up, `model.json` last. If the writer is killed, the next one finishes the move.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import logging
import mmap
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from seqtag.migrations import models as earlier
from seqtag.system import atomic
from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2
MANIFEST = "model.json"
_NEXT = ".next"
_KEYS = {"kind", "format_version", "description", "files", "checksum"}


class Stored(NamedTuple):
    """A model as data: its `kind`, a JSON `description`, and its files' contents by name."""

    kind: str
    description: dict[str, Any]
    files: dict[str, bytes]


def check_writable(folder: PathLike, overwrite: bool) -> None:
    """Raises unless `folder` is new or empty, or holds only a model that may be replaced."""
    path = Path(folder)
    if not path.exists():
        return
    own = own_files(path)
    others = _other_files(path, own) if path.is_dir() else [path.name]
    if MANIFEST in others and not own:
        raise UserError(
            f"{path} is not a model folder of ssd-tf: its {MANIFEST} is another program's, or is "
            "damaged. Choose another place, or delete the folder yourself."
        )
    if others and not own:
        raise UserError(f"{path} exists and is not a model folder. Choose another place.")
    if others:
        raise UserError(
            f"{path} also holds {others[0]}, which is not known to be part of its model. "
            "Move it, or choose another place."
        )
    if own and not overwrite:
        raise UserError(
            f"{path} already holds a model. Choose another place, or pass `overwrite=True`."
        )


def own_files(path: Path) -> set[str]:
    """The names of the files that are known to be a model's, if `path` holds one of ours."""
    return _listed(path) | _listed(path / _NEXT)


def _listed(path: Path) -> set[str]:
    """The manifest in `path` and its files. One that was changed vouches only by their digests."""
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        if not manifest.keys() >= _KEYS:
            return set()
        digests = manifest["files"]
        names = {name for name in digests if Path(name).name == name}
        if manifest["checksum"] != _checksum(manifest):
            present = (name for name in names if (path / name).is_file())
            names = {n for n in present if _digest((path / n).read_bytes()) == digests[n]}
        return {MANIFEST, *names}
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        return set()


def _other_files(path: Path, own: set[str]) -> list[str]:
    """The names in `path` that no writer of a model put there."""
    entries, pending = set(path.iterdir()), path / _NEXT
    ours = {path / ".DS_Store", *atomic.drafts(pending)}
    ours |= {path / name for name in own if not (path / name).is_dir()}
    if (
        pending.is_dir()
        and not pending.is_symlink()
        and not _other_files(pending, _listed(pending))
    ):
        ours.add(pending)
    return sorted(entry.name for entry in entries - ours if os.path.lexists(entry))


def write(folder: PathLike, model: Stored, overwrite: bool = False) -> None:
    """Writes a model. However this ends, the folder holds the old model or the new, whole."""
    path = Path(os.path.realpath(folder))
    if os.path.isdir(path):
        _write_inside(Path(folder), model, overwrite)
    else:
        with atomic.replacing(folder) as draft:
            check_writable(folder, overwrite)
            _fill(draft, model, like=path)
    atomic.remove_drafts(path)
    for previous in earlier.set_aside(path):
        shutil.rmtree(previous, ignore_errors=True)


def _write_inside(path: Path, model: Stored, overwrite: bool) -> None:
    with atomic.explained(path), atomic.drafting(path / _NEXT) as draft:
        for other in set(atomic.drafts(path / _NEXT)) - {draft.parent}:
            raise UserError(
                f"Another process is saving a model in {path}. If none is, delete {other}."
            )
        check_writable(path, overwrite)
        _move_up(path)
        _fill(draft, model, like=path)
        os.replace(draft, path / _NEXT)
        try:
            _move_up(path)
        except OSError as error:
            logger.warning(
                "The model is saved, but part of it stays in %s: %s", path / _NEXT, error
            )


def _fill(draft: Path, model: Stored, like: Path) -> None:
    """Writes a new folder, whose files have the permissions of the model in `like`."""
    manifest = {
        "kind": model.kind,
        "format_version": FORMAT_VERSION,
        "description": model.description,
        "files": {name: _digest(data) for name, data in model.files.items()},
    }
    manifest["checksum"] = _checksum(manifest)
    draft.mkdir()
    text = json.dumps(manifest, indent=1) + "\n"
    for name, data in {**model.files, MANIFEST: text.encode()}.items():
        (draft / name).write_bytes(data)
        atomic.finish(draft / name, like / (name if (like / name).exists() else MANIFEST))


def _move_up(path: Path) -> None:
    """Puts the model in `.next`, if there is one, in the old one's place. It can be repeated."""
    pending = path / _NEXT
    if new := _listed(pending):
        for name in _listed(path) - new:
            (path / name).unlink(missing_ok=True)
        for name in [*sorted(new - {MANIFEST}), MANIFEST]:
            if (pending / name).exists():
                os.replace(pending / name, path / name)
    if pending.exists():
        (pending / ".DS_Store").unlink(missing_ok=True)
        pending.rmdir()


def read(folder: PathLike, only: str | None = None, *, but: str | None = None) -> Stored:
    """Reads a model, or `only` one file if it has that, or all `but` one. Each is verified."""
    path = Path(folder)
    manifest = _manifest(path)
    try:
        listed = ((name, sha) for name, sha in manifest["files"].items() if name != but)
        files = {name: _verified(path, name, sha) for name, sha in listed if only in (None, name)}
    except UserError:
        if _manifest(path) == manifest:
            raise
        return read(path, only, but=but)  # Another process has replaced the model meanwhile.
    return Stored(manifest["kind"], manifest["description"], files)


def mapped(folder: PathLike, name: str) -> mmap.mmap:
    """One verified file, of which only the parts that are used take memory.

    It is for a folder of our own, since a process crashes if such a file is written over.
    """
    path, digest = Path(folder), hashlib.sha256()
    with open(path / name, "rb") as file:
        while block := file.read(2**20):
            digest.update(block)
        if digest.hexdigest() != _manifest(path)["files"].get(name):
            raise _damaged(path, name)
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def kind(folder: PathLike) -> str:
    """Which family a model belongs to."""
    return str(_manifest(Path(folder))["kind"])


def description(folder: PathLike) -> dict[str, Any]:
    """What a model says of itself, without reading its weights."""
    return dict(_manifest(Path(folder))["description"])


def _verified(path: Path, name: str, digest: str) -> bytes:
    data = _contents(path, name)
    if data is None:
        raise UserError(f"The model {path} is incomplete: {name} is missing. Copy it again.")
    if _digest(data) != digest:
        raise _damaged(path, name)
    return data


def _contents(path: Path, name: str) -> bytes | None:
    """A file of the newest model in `path`, wherever its move has got to."""
    for file in (path / _NEXT / name, path / name):
        if Path(name).name == name and file.is_file():
            with contextlib.suppress(FileNotFoundError):
                return file.read_bytes()
    return None


def _manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        for previous in earlier.set_aside(path):
            raise UserError(f"{path} is gone. An interrupted save left that model in {previous}.")
        raise UserError(f"{path}: no such model folder.")
    data = _contents(path, MANIFEST)
    if data is None:
        inner = path / "model"
        hint = f" Did you mean {inner}?" if (inner / MANIFEST).is_file() else ""
        raise UserError(f"{path} is not a model folder: it has no {MANIFEST}.{hint}")
    try:
        manifest: dict[str, Any] = json.loads(data)
        newer = manifest["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(path, MANIFEST) from error
    if newer:
        raise UserError(
            f"The model {path} has format version {manifest['format_version']}, newer than the "
            f"{FORMAT_VERSION} that this release reads. Upgrade ssd-tf."
        )
    if manifest.get("checksum") != _checksum(manifest):
        raise _damaged(path, MANIFEST)
    description = earlier.upgraded(manifest["description"], manifest["format_version"])
    return manifest | {"description": description}


def _checksum(manifest: Mapping[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return _digest(json.dumps(content, sort_keys=True).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _damaged(path: Path, name: str) -> UserError:
    return UserError(
        f"The model {path} is damaged: {name} is cut short or changed, and fails its checksum. "
        "Copy the folder again."
    )
