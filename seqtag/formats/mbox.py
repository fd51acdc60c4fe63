"""A mailbox: e-mails one after another, each after a line that starts with "From"."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import IO

from seqtag.formats import mail
from seqtag.formats.input_file import Empty, InputFile
from seqtag.formats.registry import Format
from seqtag.system import limits
from seqtag.system.errors import UserError
from seqtag.text.document import Document

_FROM = rb"From (?:\S+ +\w{3},? .{0,30}\d:\d\d.{0,40}|\S*\s*?)\n"
_SEPARATOR, _OPENING = re.compile(_FROM), re.compile(_FROM + mail.HEADER)
_QUOTED = re.compile(rb">+From ")
_LINE_BYTES = 1 << 16


def read(file: InputFile) -> Iterator[Document]:
    """Each message and its attachments. Its id has the file's, and its number from 1."""
    number = 0
    with file.binary(seekable=False) as stream:
        for number, content in enumerate(_messages(file, stream), 1):
            message = file.inside(f"message {number}", str(number), content)
            with file.skip.of(message.name):
                yield from mail.read(message)
    if not number:
        raise Empty(f"{file.name} is empty.")


def _messages(file: InputFile, stream: IO[bytes]) -> Iterator[bytes]:
    """The `mailbox` module cannot read a pipe, and takes any "From " in a body for a separator."""
    held, begun = bytearray(), False
    for line in iter(functools.partial(stream.readline, _LINE_BYTES), b""):
        if _SEPARATOR.fullmatch(line if begun else line.removeprefix(b"\xef\xbb\xbf")):
            if begun:
                yield bytes(held)
            held, begun = bytearray(), True
        elif not begun and line.strip():
            raise UserError(f'{file.name} is not a mailbox, whose first line starts with "From ".')
        elif len(held) <= limits.MESSAGE_BYTES:  # Any more, and it is refused.
            held += line[1:] if _QUOTED.match(line) else line
    if begun:
        yield bytes(held)


FORMAT = Format(
    "mbox",
    (".mbox", ".mbx"),
    read=read,
    has_tags=False,
    opens=lambda start: _OPENING.match(start) is not None,
)
