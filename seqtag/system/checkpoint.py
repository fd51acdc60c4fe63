"""The state of an unfinished run: one safetensors file, replaced atomically."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from seqtag.system import atomic
from seqtag.system.errors import UserError

FORMAT_VERSION = 3  # Earlier ones differ only in how their runs were prepared from the same call.


class OtherRun(UserError):
    """The checkpoint is whole, but of another run. It was begun in this format `version`."""

    version = FORMAT_VERSION


class State(NamedTuple):
    """Arrays by name, and JSON `facts`."""

    arrays: Mapping[str, np.ndarray]
    facts: dict[str, Any]


def fingerprint(parts: Iterable[Any]) -> str:
    """A digest of arrays and JSON data: of all that decides how a run goes."""
    digest = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        digest.update(part.tobytes() if is_array else json.dumps(part, sort_keys=True).encode())
    return digest.hexdigest()


class Checkpoint:
    """Where one run keeps its state. With no `path`, nothing is kept.

    Args:
        run: The run's `fingerprint`. The state of another run is refused.
    """

    def __init__(self, path: Path | None, run: str) -> None:
        self.path, self._run, self._version = path, run, FORMAT_VERSION
        if path is not None:
            atomic.remove_drafts(path)

    def save(self, state: State) -> None:
        """Replaces the last state, which survives any failure."""
        if self.path is None:
            return
        metadata = {
            "format_version": str(self._version),
            "run": self._run,
            "facts": json.dumps(state.facts),
            "checksum": _checksum(state),
        }
        arrays = {name: np.array(array, order="C") for name, array in state.arrays.items()}
        with atomic.replacing(self.path) as draft:
            draft.write_bytes(safetensors.numpy.save(arrays, metadata))

    def load(self) -> State | None:
        """The last state, if there is one."""
        if self.path is None or not self.path.exists():
            return None
        damaged = UserError(f"The checkpoint {self.path} is damaged. Delete it to start again.")
        try:
            with safetensors.safe_open(self.path, "numpy") as file:
                metadata = file.metadata()
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            version = int(metadata["format_version"])
            if version <= FORMAT_VERSION:
                state = State(arrays, json.loads(metadata["facts"]))
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
            raise damaged from error
        if version > FORMAT_VERSION:
            raise UserError(f"The checkpoint {self.path} is from a newer release. Upgrade ssd-tf.")
        if metadata.get("checksum") != _checksum(state):
            raise damaged
        if metadata.get("run") != self._run:
            other = OtherRun(
                f"{self.path} is from an unfinished run with other data or settings. Repeat that "
                "command to finish it, or delete the checkpoint to start afresh."
            )
            other.version = version
            raise other
        self._version = version
        return state


def header_of(path: Path) -> tuple[int, dict[str, Any]] | None:
    """The version and the facts of the checkpoint at `path`, of whichever run, if there is one."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
        ours = metadata.keys() >= {"format_version", "run", "checksum"}
        return (
            (int(metadata["format_version"]), dict(json.loads(metadata["facts"]))) if ours else None
        )
    except (safetensors.SafetensorError, OSError, KeyError, ValueError):
        return None


def discard(path: Path) -> None:
    """Deletes the checkpoint of a finished run. A file that is no checkpoint stays."""
    atomic.remove_drafts(path)
    if header_of(path) is not None:
        path.unlink()


def discard_folder(folder: Path, patterns: Iterable[str] = ("*",)) -> None:
    """Deletes the checkpoints in `folder` that fit `patterns`, and the folder if that is all."""
    for file in [file for pattern in patterns for file in folder.glob(pattern)]:
        discard(file)
    with contextlib.suppress(OSError):
        folder.rmdir()


class Stages:
    """A checkpoint that a run adds to, stage by stage.

    Attributes:
        arrays, facts: What the stages so far have saved, in this process or an earlier one.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, state = checkpoint, checkpoint.load()
        self.arrays = dict(state.arrays) if state else {}
        self.facts: dict[str, Any] = state.facts if state else {}

    def under(self, prefix: str) -> dict[str, np.ndarray]:
        """The arrays named `prefix`/..., by the rest of their names."""
        parts = ((*name.partition("/"), array) for name, array in self.arrays.items())
        return {rest: array for first, _, rest, array in parts if first == prefix}

    def save(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Adds `arrays`, and writes all."""
        self.arrays |= arrays
        self._checkpoint.save(State(self.arrays, self.facts))


def _checksum(state: State) -> str:
    return fingerprint([state.facts, *(np.asarray(state.arrays[n]) for n in sorted(state.arrays))])
