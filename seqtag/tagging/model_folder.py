"""The model folder: `model.json` and the files whose checksums it lists. Nothing in it is code."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from seqtag.system import atomic
from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike

FORMAT_VERSION = 1
MANIFEST = "model.json"


class Stored(NamedTuple):
    """A model as data: its `kind`, a JSON `description`, and its files' contents by name."""

    kind: str
    description: dict[str, Any]
    files: dict[str, bytes]


def check_writable(folder: PathLike, overwrite: bool) -> None:
    """Raises unless `folder` is new or empty, or holds only a model that may be replaced."""
    path = Path(folder)
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    if not (path / MANIFEST).is_file():
        raise UserError(f"{path} exists and is not a model folder. Choose another place.")
    if not overwrite:
        raise UserError(
            f"{path} already holds a model. Choose another place, or pass `overwrite=True`."
        )
    try:
        own = set(_manifest(path)["files"])
    except UserError:
        own = {file.name for file in path.iterdir() if file.suffix in _MODEL_SUFFIXES}
    others = sorted({file.name for file in path.iterdir()} - own - {MANIFEST, ".DS_Store"})
    if others:
        raise UserError(f"{path} also holds {others[0]}, which overwriting would lose. Move it.")


_MODEL_SUFFIXES = (".json", ".safetensors", ".crfsuite")


def write(folder: PathLike, model: Stored, overwrite: bool = False) -> None:
    """Writes the folder whole, or not at all."""
    check_writable(folder, overwrite)
    manifest = {
        "kind": model.kind,
        "format_version": FORMAT_VERSION,
        "description": model.description,
        "files": {name: hashlib.sha256(data).hexdigest() for name, data in model.files.items()},
    }
    manifest["checksum"] = _checksum(manifest)
    with atomic.replacing(folder) as draft:
        draft.mkdir()
        for name, data in model.files.items():
            (draft / name).write_bytes(data)
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def read(folder: PathLike) -> Stored:
    """Reads a model, having verified every file."""
    path = Path(folder)
    manifest = _manifest(path)
    files = {}
    for name, digest in manifest["files"].items():
        if Path(name).name != name or not (path / name).is_file():
            raise UserError(f"The model {path} is incomplete: {name} is missing. Copy it again.")
        files[name] = (path / name).read_bytes()
        if hashlib.sha256(files[name]).hexdigest() != digest:
            raise _damaged(path, name)
    return Stored(manifest["kind"], manifest["description"], files)


def own_files(path: Path) -> set[str]:
    """The names of the files of the model in `path`, if it holds one."""
    try:
        return {MANIFEST, *_manifest(path)["files"]}
    except UserError:
        return set()


def kind(folder: PathLike) -> str:
    """Which family a model belongs to."""
    return str(_manifest(Path(folder))["kind"])


def _manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise UserError(f"{path}: no such model folder.")
    if not (path / MANIFEST).is_file():
        inner = path / "model"
        hint = f" Did you mean {inner}?" if (inner / MANIFEST).is_file() else ""
        raise UserError(f"{path} is not a model folder: it has no {MANIFEST}.{hint}")
    try:
        manifest: dict[str, Any] = json.loads((path / MANIFEST).read_bytes())
        newer = manifest["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        raise _damaged(path, MANIFEST) from None
    if newer:
        raise UserError(
            f"The model {path} has format version {manifest['format_version']}, newer than the "
            f"{FORMAT_VERSION} that this release reads. Upgrade ssd-tf."
        )
    if manifest.get("checksum") != _checksum(manifest):
        raise _damaged(path, MANIFEST)
    return manifest


def _checksum(manifest: Mapping[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _damaged(path: Path, name: str) -> UserError:
    return UserError(
        f"The model {path} is damaged: {name} is cut short or changed, and fails its checksum. "
        "Copy the folder again."
    )
