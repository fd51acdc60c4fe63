"""Text files as people save them: gzipped or not, in any common encoding, with any line ends."""

from __future__ import annotations

import codecs
import contextlib
import functools
import io
import os
import re
import sys
from collections.abc import Iterator
from typing import cast

from seqtag.system import limits, unpacking
from seqtag.system.errors import UserError, error_at

PathLike = str | os.PathLike[str]

_BLOCK = 1 << 16
_CONTEXT, _SAMPLE = 256, 1 << 14  # The bytes that are judged: before ASCII ends, and in all.
_NOT_ASCII = re.compile(rb"[\0\x80-\xff]|\Z")  # NUL is a sign of UTF-16, or of binary data.
# chardet is shown tabs for these. It takes terminal codes for binary data, and a lone accent before
# a space for the end of a Greek word.
_TABS = bytes.maketrans(b" \a\b\x1a\x1b", b"\t" * 5)
UNDECODED = re.compile("[\udc80-\udcff]")  # What `surrogateescape` makes of a bad byte.
_CUT_SHORT = "the gzip data is cut short or damaged. Get the file again."


def too_large(name: str, limit: int, unit: str) -> UserError:
    """The refusal of a file that would have to be held in memory."""
    return UserError(
        f"{name} is over the limit of {limit:,} {unit} for a file that is read whole. "
        "Split it, or use a part of it."
    )


class TextFile:
    """The lines of a file, or of standard input for "-", read once and in flat memory.

    Without `encoding`, it is UTF-8 if it is valid as that where it stops being ASCII, and otherwise
    what chardet finds there. `errors` is as for `open`. A file that is in memory, such as an
    attachment, is given as its `content`, and `path` then only names it.
    """

    def __init__(
        self,
        path: PathLike,
        encoding: str | None = None,
        max_characters: int | None = None,
        errors: str = "strict",
        content: bytes | None = None,
    ) -> None:
        self.path = os.fspath(path)
        self.name = "standard input" if self.path == "-" else self.path
        self.encoding, self.content = encoding, content
        self.notes: list[str] = []
        self._max_characters = max_characters
        self._errors = errors
        if encoding is not None:
            try:
                "".encode(encoding)
            except LookupError as error:
                problem = f"Unknown encoding {encoding!r}. Try utf-8 or latin-1."
                raise UserError(problem) from error

    def __iter__(self) -> Iterator[str]:
        """Yields each line with its line end. The file's byte-order mark is no part of the text."""
        one_line = self.path.lower().endswith((".json", ".json.gz"))  # As tools export an array.
        longest = limits.CORPUS_CHARACTERS if one_line else limits.LINE_CHARACTERS
        most = self._max_characters or sys.maxsize
        number = size = 0
        try:
            with self._opened() as raw:
                for number, line in enumerate(self._lines(raw, longest), 1):
                    if (size := size + len(line)) > most:
                        raise too_large(self.name, most, "characters")
                    if len(line) > longest:
                        problem = f"it has over {longest:,} characters. Split it."
                        raise error_at(self.name, number, problem)
                    if number > 1 or (line := line.removeprefix("\ufeff")):
                        yield line
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):  # The decoder runs some lines ahead.
                ahead = error.object[: error.start].decode(error.encoding, "ignore")
                number += len(re.findall("\r\n?|\n", ahead))
            advice = "Save the file in one encoding. `encoding` says which one to read it in."
            problem = f"this line is not valid {self.encoding}. {advice}"
            raise error_at(self.name, number + 1, problem) from error
        except unpacking.GZIP_DAMAGE as error:
            raise error_at(self.name, number + 1, _CUT_SHORT) from error

    def opening(self) -> bytes:
        """Its first bytes, if they can be seen and still be read. A fault is left to the reader."""
        if self.content is None and self.path == "-":
            return cast(io.BufferedReader, sys.stdin.buffer).peek(_BLOCK)
        if self.content is not None or os.path.isfile(self.path):
            with contextlib.suppress(UserError), self.binary() as raw:
                return raw.read(_BLOCK)
        return b""

    @contextlib.contextmanager
    def binary(self) -> Iterator[io.BufferedReader]:
        """The file's bytes, unpacked if they are gzipped."""
        try:
            with self._opened() as raw:
                yield raw
        except unpacking.GZIP_DAMAGE as error:
            raise UserError(f"{self.name}: {_CUT_SHORT}") from error

    @contextlib.contextmanager
    def _opened(self) -> Iterator[io.BufferedReader]:
        try:
            with contextlib.ExitStack() as stack:
                if self.content is not None:
                    raw = cast(io.BufferedReader, io.BufferedReader(io.BytesIO(self.content)))
                elif self.path == "-":
                    raw = cast(io.BufferedReader, sys.stdin.buffer)
                elif os.path.isdir(self.path):
                    raise UserError(f"{self.name} is a folder. Name a file in it.")
                else:
                    raw = stack.enter_context(open(self.path, "rb"))
                is_packed = raw.peek(2)[:2] == b"\x1f\x8b"
                yield unpacking.gunzipped(self.name, raw) if is_packed else raw
        except unpacking.GZIP_DAMAGE:
            raise
        except FileNotFoundError as error:
            raise UserError(f"{self.name}: no such file.") from error
        except OSError as error:
            raise UserError(f"{self.name}: cannot be read ({error.strerror}).") from error

    def _lines(self, raw: io.BufferedIOBase, longest: int) -> Iterator[str]:
        """A pipe cannot be read twice, so lines of ASCII are given before the encoding is known."""
        head = b""
        if self.encoding is None:
            while len(head) <= longest and (block := raw.read(max(_BLOCK, len(head)))):
                head += block
                if not head.isascii() or b"\0" in head:
                    break
                *lines, head = head.splitlines(keepends=True)
                yield from map(bytes.decode, lines)
            head += raw.read(_SAMPLE)
            start = max(0, cast(re.Match[bytes], _NOT_ASCII.search(head)).start() - _CONTEXT)
            self.encoding = self._detect(head[start : start + _SAMPLE])
        text = io.TextIOWrapper(_Rewound(head, raw), self.encoding, self._errors, newline="")
        yield from iter(functools.partial(text.readline, longest + 1), "")

    def _detect(self, sample: bytes) -> str:
        text, _ = codecs.utf_8_decode(sample, "surrogateescape", len(sample) < _SAMPLE)
        bad = len(UNDECODED.findall(text))
        good = sum(not character.isascii() for character in text) - bad
        if good >= bad and "\0" not in text:  # A stray byte is then an error at its line.
            return "utf-8"
        import chardet

        found = chardet.detect(
            sample.translate(_TABS),
            encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
            prefer_superset=True,
        )
        if found["encoding"] is None:
            raise UserError(
                f"{self.name} is a binary file ({found['mime_type']}), not text. "
                "Save it as plain text or CSV."
            )
        encoding = found["encoding"].lower().removesuffix("-sig")
        mixed = good and encoding == "windows-1252"  # Western text is never UTF-8 by chance.
        if mixed or not (bad or encoding.startswith(("utf-16", "utf-32"))):
            return "utf-8"
        self.notes.append(f"read as {encoding}. `encoding` overrides this.")
        return encoding


class _Rewound(io.BytesIO):
    """`head`, which has been read from `rest`, and then what is left there."""

    def __init__(self, head: bytes, rest: io.BufferedIOBase) -> None:
        super().__init__(head)
        self._rest = rest

    def read1(self, size: int | None = -1) -> bytes:
        return super().read1(size) or self._rest.read(size)
