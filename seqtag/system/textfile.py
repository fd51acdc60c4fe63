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

_BLOCK = 1 << 16
_SAMPLE = 1 << 18  # More than chardet looks at, so it knows that a character may be cut short.
_CONTEXT = 64
_PLAIN = bytes([*b"\a\b\t\n\v\f\r\x1a\x1b", *range(32, 127)])  # Alike in all 8-bit encodings.
_TERMINAL_CODES = bytes.maketrans(b"\a\b\x1a\x1b", b"    ")  # chardet takes these for binary data.
_WESTERN = "windows-1252"
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-1", "iso8859-2", "koi8-r", "cp932", "euc_jis_2004", "gb18030", "cp949"),
)
UNDECODED = re.compile("[\udc80-\udcff]")  # What `surrogateescape` makes of a bad byte.


class EncodingError(UserError):
    """A file is not all in one encoding, or not in the one given."""


class TextFile:
    """The lines of a file, or of standard input for "-", read once and in flat memory.

    Without `encoding`, chardet judges it where the file first stops being plain ASCII. `errors` is
    as for `open`.
    """

    def __init__(
        self,
        path: PathLike,
        encoding: str | None = None,
        max_characters: int | None = None,
        errors: str = "strict",
    ) -> None:
        self.path = os.fspath(path)
        self.name = "standard input" if self.path == "-" else self.path
        self.encoding = encoding
        self.notes: list[str] = []
        self._max_characters = max_characters
        self._errors = errors
        self._lines = 0  # How many have been decoded in full.
        if encoding is not None:
            try:
                "".encode(encoding)
            except LookupError as error:
                problem = f"Unknown encoding {encoding!r}. Try utf-8 or latin-1."
                raise UserError(problem) from error

    def __iter__(self) -> Iterator[str]:
        """Yields each line with its line end. The file's byte-order mark is no part of the text."""
        try:
            with contextlib.ExitStack() as stack:
                for lines in self._split(self._decode(self._open(stack))):
                    yield from lines
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            problem = "the gzip data is cut short or damaged. Get the file again."
            raise error_at(self.name, self._lines + 1, problem) from error
        except FileNotFoundError as error:
            raise UserError(f"{self.name}: no such file.") from error
        except OSError as error:
            raise UserError(f"{self.name}: cannot be read ({error.strerror}).") from error

    def _open(self, stack: contextlib.ExitStack) -> IO[bytes]:
        if self.path == "-":
            raw = cast(io.BufferedReader, sys.stdin.buffer)
        elif os.path.isdir(self.path):
            raise UserError(f"{self.name} is a folder. Name a file in it.")
        else:
            self._check_size(os.path.getsize(self.path))
            raw = stack.enter_context(open(self.path, "rb"))  # noqa: SIM115
        if raw.peek(2)[:2] == b"\x1f\x8b":
            return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=raw)))
        return raw

    def _check_size(self, size: int) -> None:
        if self._max_characters is not None and size > self._max_characters:
            raise UserError(
                f"{self.name} is over the limit of {self._max_characters:,} characters for a file "
                "that is read whole. Use a part of it."
            )

    def _split(self, pieces: Iterator[str]) -> Iterator[list[str]]:
        """The whole lines that each piece of text completes."""
        held: list[str] = []  # The last line, which the next piece may go on with.
        length = size = 0
        one_line = self.path.lower().endswith((".json", ".json.gz"))  # As tools export an array.
        longest = limits.CORPUS_CHARACTERS if one_line else limits.LINE_CHARACTERS
        for piece in pieces:
            piece = piece if size else piece.removeprefix("\ufeff")
            size += len(piece)
            self._check_size(size)
            held.append(piece)
            lines = []
            if "\n" in piece or "\r" in piece:
                lines = io.StringIO("".join(held), newline="").readlines()
                held, length = [] if lines[-1].endswith("\n") else [lines.pop()], 0
            length += len(held[-1]) if held else 0
            if max(length, len(lines[0]) if lines else 0) > longest:
                problem = f"it has over {longest:,} characters. Split it."
                raise error_at(self.name, self._lines + 1, problem)
            self._lines += len(lines)
            yield lines
        yield io.StringIO("".join(held), newline="").readlines()

    def _decode(self, raw: IO[bytes]) -> Iterator[str]:
        block = raw.read(_BLOCK)
        guessed = self.encoding is None
        while guessed and not block.translate(None, _PLAIN):
            if not block:
                return
            yield block.decode("ascii")
            block = raw.read(_BLOCK)
        if self.encoding is None:
            block += raw.read(_SAMPLE) + raw.readline(_BLOCK)
            self.encoding = self._detect(block)
        legacy = guessed and not self.encoding.startswith("utf")
        decoder = codecs.getincrementaldecoder(self.encoding)(self._errors)
        try:
            while block:
                if legacy:
                    block += raw.readline(_BLOCK)
                    self._refuse_utf8_lines(block)
                yield decoder.decode(block)
                block = raw.read(_BLOCK)
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            before = block[: getattr(error, "start", 0)].decode(self.encoding, "ignore")
            raise self._fault(before.count("\n"), f"is not valid {self.encoding}") from error

    def _detect(self, sample: bytes) -> str:
        import chardet

        plain = len(sample) - len(sample.lstrip(_PLAIN))  # A long run would drown the evidence.
        guesses = chardet.detect_all(
            sample[max(0, plain - _CONTEXT) :].translate(_TERMINAL_CODES),
            ignore_threshold=True,
            prefer_superset=True,
            include_encodings=_CANDIDATES,
        )

        def likelihood(guess: chardet.DetectionDict) -> float:
            """A few accents fit many encodings about equally. The commonest wins a close call."""
            western = (guess["encoding"] or "").lower() == _WESTERN
            return 2.5 * guess["confidence"] + 0.001 if western else guess["confidence"]

        best = max(guesses, key=likelihood)
        if best["encoding"] is None:
            raise UserError(
                f"{self.name} is a binary file ({best['mime_type']}), not text. "
                "Save it as plain text or CSV."
            )
        encoding = best["encoding"].lower().removesuffix("-sig")
        if encoding != "utf-8":
            self.notes.append(f"read as {encoding}. `encoding` overrides this.")
        return encoding

    def _refuse_utf8_lines(self, block: bytes) -> None:
        """Refuses a mix. A line in some encodings is UTF-8 by chance, but not a Western one."""
        is_utf8 = {
            i: UNDECODED.search(line.decode("utf-8", "surrogateescape")) is None
            for i, line in enumerate(block.splitlines())
            if not line.isascii()
        }
        found = sum(is_utf8.values())
        if found and (self.encoding == _WESTERN or 2 * found >= len(is_utf8)):
            first = min(is_utf8)
            odd = next((i for i in is_utf8 if is_utf8[i] != is_utf8[first]), first)
            if is_utf8[odd]:
                raise self._fault(odd, "is UTF-8, but earlier ones are not")
            raise self._fault(odd, "is not valid utf-8")

    def _fault(self, lines_on: int, problem: str) -> EncodingError:
        advice = "Save the file in one encoding. `encoding` says which one to read it in."
        error = error_at(self.name, self._lines + lines_on + 1, f"this line {problem}. {advice}")
        return EncodingError(str(error))
