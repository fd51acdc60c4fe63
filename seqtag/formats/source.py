"""What every format's reader is given."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath

from seqtag.system import limits
from seqtag.system.errors import UserError, error_at
from seqtag.system.textfile import PathLike, TextFile
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Splitting

_HEAD_CHARACTERS = 64_000  # What a stream's format and layout are judged on.


def extension_of(path: PathLike) -> str:
    """The ending of a file's name, in lower case and apart from any ".gz"."""
    return PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix


class Source:
    """A file that is being read. Nothing is opened until a reader asks for its text.

    Attributes:
        path: Where it is; "-" is standard input.
        name: Its name, for messages.
        extension: As `extension_of` gives it.
        labelled: Whether tags are wanted. If so, the reader gives them or raises `NoTags`.
        must_have_tags: Whether the user says that there are tags, which is evidence of the format.
        tag_column: The user's choice: a number from 1, or a column's name.
        splitting: The rules for raw text.
        notes: Where a reader records its choices.
        line_of_tag: Where each distinct tag first occurs.
    """

    def __init__(
        self,
        file: TextFile,
        labelled: bool | None,
        tag_column: int | str | None,
        splitting: Splitting,
        streamed: bool = False,
    ) -> None:
        self.path, self.name, self.extension = file.path, file.name, extension_of(file.path)
        self.labelled = labelled is not False
        self.must_have_tags = bool(labelled) or tag_column is not None
        self.tag_column = None if tag_column is None else str(tag_column)
        self.splitting = splitting
        self.notes = file.notes
        self.line_of_tag: dict[str, int] = {}
        self._streamed = streamed
        self._marked: dict[int, str] = {}
        self._rest = self._unmarked(file)

    def _unmarked(self, file: TextFile) -> Iterator[str]:
        """Files that were joined with `cat` have a byte-order mark at each joint."""
        for number, line in enumerate(file, 1):
            if line[0] == "\ufeff":
                self._marked[number] = line
                line = line.lstrip("\ufeff")
            yield line

    @functools.cached_property
    def head(self) -> list[str]:
        """The lines to infer the layout from: all of them, unless the file is streamed."""
        head, size = [] if self._streamed else list(self._rest), 0
        for line in self._rest:
            head.append(line)
            size += len(line.strip())
            if size > _HEAD_CHARACTERS:
                break
        if not any(line.strip() for line in head):
            raise UserError(f"{self.name} is empty.")
        return head

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line with its number."""
        return enumerate(chain(self.head, self._rest), 1)

    def exact_lines(self) -> Iterator[tuple[int, str]]:
        """The same with any byte-order marks at joints, for a reader that counts characters."""
        return ((number, self._marked.pop(number, line)) for number, line in self.lines())

    def text(self) -> str:
        """All of the file, for a format that cannot be read by line."""
        return "".join(line for _, line in self.exact_lines())

    def error(self, line: int, problem: str) -> UserError:
        """An error about one of the file's lines."""
        return error_at(self.name, line, problem)

    def add(self, sentence: Sentence, line: int, token: str, tag: str | None) -> None:
        """Appends the token found on `line` to `sentence`."""
        if not sentence.tokens:
            sentence.line = line
            sentence.tags = None if tag is None else []
        elif len(sentence.tokens) >= limits.SENTENCE_TOKENS:
            raise self.error(
                sentence.line,
                f"this sentence has over {limits.SENTENCE_TOKENS:,} tokens. Split it.",
            )
        sentence.tokens.append(token)
        if tag is not None and sentence.tags is not None:
            sentence.tags.append(tag)
            self.line_of_tag.setdefault(tag, line)
