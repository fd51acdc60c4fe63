"""Text files as people save them: gzipped or not, in any common encoding, with any line ends."""

from __future__ import annotations

import codecs
import contextlib
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from typing import IO, cast

from seqtag.system import limits
from seqtag.system.errors import UserError, error_at

PathLike = str | os.PathLike[str]

_MARKS = (  # UTF-32's little-endian mark starts with UTF-16's, so it comes first.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTAINERS = {
    b"PK\x03\x04": "a zip archive or an Office file",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"%PDF-": "a PDF",
    b"BZh91AY": "bzip2-compressed",
    b"\xfd7zXZ": "xz-compressed",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UNDECODED = re.compile("[\udc00-\udcff]")
# Windows-1252 is Latin-1 with printable characters in place of most of the controls 0x80-0x9f.
_WINDOWS_1252 = {b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(0x80, 0xA0)}
_LEGACY = "windows-1252"


def _keep_undecoded(error: UnicodeError) -> tuple[str, int]:
    """Like `surrogateescape`, but for any byte, so that a fault is found on its own line."""
    fault = cast(UnicodeDecodeError, error)
    return "".join(chr(0xDC00 + b) for b in fault.object[fault.start : fault.end]), fault.end


codecs.register_error("seqtag.keep", _keep_undecoded)


class TextFile:
    """The lines of a file, or of standard input for "-", read once and in flat memory.

    Without `encoding`, a byte-order mark decides; failing that, the first line that is not ASCII
    decides between UTF-8 and Windows-1252, which includes Latin-1.
    """

    def __init__(
        self, path: PathLike, encoding: str | None = None, max_characters: int | None = None
    ) -> None:
        self.path = os.fspath(path)
        self.name = "standard input" if self.path == "-" else self.path
        self.encoding = encoding
        self.notes: list[str] = []
        self._max_characters = max_characters
        self._guessing = False
        if encoding is not None:
            try:
                "".encode(encoding)
            except LookupError:
                raise UserError(f"Unknown encoding {encoding!r}. Try utf-8 or latin-1.") from None

    def __iter__(self) -> Iterator[str]:
        """Yields each line with its line end."""
        number = size = 0
        try:
            with contextlib.ExitStack() as stack:
                text = self._open(stack)
                while line := text.readline(limits.LINE_CHARACTERS + 1):
                    number += 1
                    size += len(line)
                    if len(line) > limits.LINE_CHARACTERS:
                        problem = f"it has over {limits.LINE_CHARACTERS:,} characters. Split it."
                        raise error_at(self.name, number, problem)
                    self._check_size(size)
                    yield line if line.isascii() else self._decoded(line, number)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            problem = "the gzip data is cut short or damaged. Get the file again."
            raise error_at(self.name, number + 1, problem) from None
        except FileNotFoundError:
            raise UserError(f"{self.name}: no such file.") from None
        except OSError as error:
            raise UserError(f"{self.name}: cannot be read ({error.strerror}).") from None

    def _check_size(self, size: int) -> None:
        if self._max_characters is not None and size > self._max_characters:
            raise UserError(
                f"{self.name} is over the limit of {self._max_characters:,} characters for a file "
                "that is read whole. Use a part of it."
            )

    def _open(self, stack: contextlib.ExitStack) -> IO[str]:
        if self.path == "-":
            raw = cast(io.BufferedReader, sys.stdin.buffer)
        elif os.path.isdir(self.path):
            raise UserError(f"{self.name} is a folder. Name a file in it.")
        else:
            self._check_size(os.path.getsize(self.path))
            raw = stack.enter_context(open(self.path, "rb"))  # noqa: SIM115
        if raw.peek(2)[:2] == b"\x1f\x8b":
            raw = cast(io.BufferedReader, stack.enter_context(gzip.GzipFile(fileobj=raw)))
        self.encoding = self.encoding or self._sniff(raw.peek(4096)[:4096])
        self._guessing = self.encoding is None
        text = io.TextIOWrapper(raw, self.encoding or "utf-8", "seqtag.keep", newline="")
        stack.callback(text.detach)  # Standard input is not ours to close.
        return text

    def _sniff(self, head: bytes) -> str | None:
        """The encoding that the first bytes prove, if any."""
        if head.startswith(codecs.BOM_UTF8):
            return "utf-8"
        wide = next((name for mark, name in _MARKS if head.startswith(mark)), None)
        even, odd = head[0::2].count(0), head[1::2].count(0)
        if wide is None and max(even, odd) > max(len(head) / 4, 20 * min(even, odd)):
            wide = "utf-16-le" if odd > even else "utf-16-be"
        if wide is not None:
            self.notes.append(f"read as {wide.upper()}")
            return wide
        kind = next((kind for magic, kind in _CONTAINERS.items() if head.startswith(magic)), None)
        if kind is not None or 0 in head or len(_CONTROL.findall(head)) > len(head) / 20:
            raise UserError(
                f"{self.name} is {kind or 'a binary file'}, not text. Save it as plain text or CSV."
            )
        return None

    def _decoded(self, line: str, number: int) -> str:
        valid = _UNDECODED.search(line) is None
        if self.encoding is None:
            self.encoding = "utf-8" if valid else _LEGACY
            if not valid:
                self.notes.append("read as Latin-1 (Windows-1252); --encoding overrides")
        if self._guessing and self.encoding == _LEGACY:
            if not valid:
                original = line.encode("utf-8", "surrogateescape")
                return original.decode("latin-1").translate(_WINDOWS_1252)
            problem = "this line is UTF-8, but earlier ones are not"
        elif valid:
            return line.lstrip("\ufeff")  # Files joined with `cat` have a mark at each joint.
        else:
            problem = f"this line is not valid {self.encoding}"
        raise error_at(
            self.name, number, f"{problem}. Save the file in one encoding, or pass --encoding."
        )
