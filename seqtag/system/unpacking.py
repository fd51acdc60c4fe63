"""Compressed files, which are refused if they unpack to far more than honest data does."""

from __future__ import annotations

import contextlib
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable
from typing import IO

from seqtag.system import limits
from seqtag.system.errors import UserError

GZIP_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile)
_BLOCK = 1 << 16


def _check(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(limits.UNPACKED_BYTES, limits.UNPACKED_TIMES * packed):
        raise UserError(
            f"{name} unpacks to over {limits.UNPACKED_BYTES:,} bytes and over "
            f"{limits.UNPACKED_TIMES} times its size, which is the limit. If you trust it, save "
            "its content as a file that is not compressed."
        )


def check_zip(name: str, file: IO[bytes], is_held: Callable[[str], bool]) -> None:
    """Judges an Office file by its parts' stated sizes, past which `zipfile` never reads."""
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
    _check(name, file.seek(0, io.SEEK_END), sum(part.file_size for part in parts))
    if sum(part.file_size for part in parts if is_held(part.filename)) > limits.HELD_XML_BYTES:
        raise UserError(
            f"{name} unpacks to over the limit of {limits.HELD_XML_BYTES:,} bytes of text and "
            "styles. Split it, or save it as plain text or CSV."
        )


def gunzipped(name: str, packed: io.BufferedIOBase) -> io.BufferedReader:
    """The bytes of a gzip stream. A file is tried first, so that no work precedes its refusal."""
    if packed.seekable():
        start, trial = packed.tell(), _Gunzipped(name, packed)
        with contextlib.suppress(*GZIP_DAMAGE):  # That is reported at its line.
            while trial.size <= limits.UNPACKED_BYTES and trial.read(_BLOCK):
                pass
        packed.seek(start)
    return io.BufferedReader(_Gunzipped(name, packed))


class _Counted(io.RawIOBase):
    """A stream that knows the `size` of what has been read, which a pipe cannot tell."""

    def __init__(self, source: io.BufferedIOBase) -> None:
        self.source, self.size = source, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        count = self.source.readinto1(buffer)
        self.size += count
        return count


class _Gunzipped(_Counted):
    def __init__(self, name: str, packed: io.BufferedIOBase) -> None:
        self._name, self._packed = name, _Counted(packed)
        super().__init__(gzip.GzipFile(fileobj=self._packed, mode="rb"))

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        count = super().readinto(buffer)
        _check(self._name, self._packed.size, self.size)
        return count
