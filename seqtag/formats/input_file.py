"""What every format's reader is given."""

from __future__ import annotations

import contextlib
import copy
import functools
import io
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path, PurePath
from typing import IO

from seqtag.system import limits
from seqtag.system.errors import UserError
from seqtag.system.skipping import Skips
from seqtag.system.textfile import PathLike, TextFile, too_large
from seqtag.text.schemes import NO_TAG
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Splitting

_HEAD_CHARACTERS = 64_000  # What a stream's format and layout are judged on.
_PROSE = (".txt", ".text", ".md", "")
_NEW_DOCUMENT = re.compile(r"#\s*(?:(begin document|doc(?:ument)?_?id\b)|newdoc)")
_CLASS_NUMBER = re.compile(r"-?\d{1,9}")
_NO_CLASS = ("-100", "-1")  # In PyTorch's losses, and in Hugging Face's datasets.


class Empty(UserError):
    """A file has nothing in it but white space."""


def extension_of(path: PathLike) -> str:
    """The ending of a file's name, in lower case and apart from any ".gz"."""
    return PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix


class InputFile:
    """A file that is being read. Nothing is opened until a reader asks for its text.

    Attributes:
        path: Where it is; "-" is standard input.
        name: Its name, for messages.
        extension: As `extension_of` gives it.
        labelled: Whether tags are wanted. If so, the reader gives them or raises `NoTags`.
        must_have_tags: Whether the user says that there are tags, which is evidence of the format.
        lacks_labels: Whether tags were wanted, and no reader saw any.
        tag_column: The user's choice: a number from 1, or a column's name.
        splitting: The rules for raw text.
        notes: Where a reader records its choices.
        line_of_tag: Where each distinct tag first occurs.
        text_column: The user's choice of the field with a record's text; `id_column`, its id.
        label_names: The tags that class numbers stand for, from 0.
        documents: Whether a sentence of tokens alone should have a `document` too, with an id.
        predicted: Whether a model's guesses are wanted, from a file that may hold labels too.
        unchecked: The user's choice for texts that nobody is known to have checked.
        file_id: What names the file among others, if there are any.
        streamed: Whether only the `head` is held in memory.
        unit: What the numbers in messages count.
        tally: How often a reader did what each key says. It becomes notes.
        skip: What a reader tells of a part that it cannot read, such as a sheet or a page.
        depth: How many files it lies inside.
    """

    def __init__(
        self,
        file: TextFile,
        labelled: bool | None,
        tag_column: int | str | None,
        splitting: Splitting,
        streamed: bool = False,
        *,
        skip: Skips | None = None,
        text_column: str | None = None,
        id_column: str | None = None,
        label_names: Sequence[str] | None = None,
        documents: bool = False,
        file_id: str | None = None,
        predicted: bool = False,
        unchecked: str | None = None,
    ) -> None:
        self.path, self.name, self.extension = file.path, file.name, extension_of(file.path)
        self.labelled = labelled is not False
        self.must_have_tags = bool(labelled) or tag_column is not None
        self.lacks_labels = False
        self.tag_column = None if tag_column is None else str(tag_column)
        self.splitting = splitting
        self.notes = file.notes
        self.line_of_tag: dict[str, int] = {}
        self.text_column, self.id_column, self.label_names = text_column, id_column, label_names
        self.documents = documents or text_column is not None or id_column is not None
        self.file_id = file_id and os.fsencode(file_id).decode(errors="backslashreplace")
        self.predicted, self.unit = predicted, "line"
        self.unchecked = unchecked
        self._document_numbers: dict[object, int] = {}
        self._document_number = 0
        self.tally: Counter[str] = Counter()
        self._records = self._sentences = self._tokens = 0
        self._file, self._encoding = file, file.encoding
        self.streamed, self.skip, self.depth = streamed, skip or Skips(), 0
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
        head, size = [] if self.streamed else list(self._held(self._rest)), 0
        for line in self._held(self._rest):
            head.append(line)
            size += len(line.strip())
            if size > _HEAD_CHARACTERS:
                break
        if not any(line.strip() for line in head):
            raise Empty(f"{self.name} is empty.")
        return head

    def _held(self, lines: Iterator[str]) -> Iterator[str]:
        size = 0
        for number, line in enumerate(lines, 1):
            if (size := size + len(line)) > limits.CORPUS_CHARACTERS:
                raise too_large(self.name, limits.CORPUS_CHARACTERS, "characters")
            if number > limits.CORPUS_LINES:
                raise too_large(self.name, limits.CORPUS_LINES, "lines")
            yield line

    def hold(self, sentences: int, tokens: int) -> None:
        """Counts what a file that is read whole has given, and refuses it past a limit."""
        self._sentences, self._tokens = self._sentences + sentences, self._tokens + tokens
        if self._sentences > limits.CORPUS_SENTENCES:
            raise too_large(self.name, limits.CORPUS_SENTENCES, "sentences")
        if self._tokens > limits.CORPUS_TOKENS:
            raise too_large(self.name, limits.CORPUS_TOKENS, "tokens")

    @property
    def is_named_as_prose(self) -> bool:
        """Whether text is wanted of it, and its name is one that notes and letters have."""
        return not self.labelled and self.extension in _PROSE

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line with its number."""
        return enumerate(chain(self.head, self._rest), 1)

    def exact_lines(self) -> Iterator[tuple[int, str]]:
        """The same with any byte-order marks at joints, for a reader that counts characters."""
        return ((number, self._marked.pop(number, line)) for number, line in self.lines())

    def text(self) -> str:
        """All of the file, for a format that cannot be read by line."""
        self.head.extend(self._held(self._rest))
        return "".join(self.head)

    def take(self, lines: Iterator[str]) -> None:
        """Reads `lines` in place of a binary file's bytes."""
        vars(self).pop("head", None)
        self._rest = lines

    def part(self, name: str, lines: Iterator[str]) -> InputFile:
        """One of the tables in a binary file, to be read as if it were a file of these `lines`."""
        part = copy.copy(self)
        part.take(lines)
        part._records = 0
        if name:
            part.name = f"{self.name}, sheet {name!r}"
            part.file_id = f"{self.file_id}:{name}" if self.file_id else name
        return part

    def inside(self, name: str, id: str, content: bytes) -> InputFile:
        """A message or an attachment that this file holds, to be read for its text."""
        text = TextFile(f"{self.name}, {name}", content=content)
        inner = InputFile(text, False, None, self.splitting, streamed=True, skip=self.skip)
        inner.file_id, inner.depth = f"{self.text_id()}:{id}", self.depth + 1
        inner.extension = extension_of(name)
        return inner

    @functools.cached_property
    def opening(self) -> bytes:
        """The first bytes, to tell a format by before any text is decoded."""
        return self._file.opening()

    @contextlib.contextmanager
    def binary(self, seekable: bool = True) -> Iterator[IO[bytes]]:
        """The bytes. To be `seekable`, those of a pipe or a gzipped file are read whole."""
        with self._file.binary() as raw:
            if raw.seekable() or not seekable:
                yield raw
            elif len(content := raw.read(limits.CORPUS_CHARACTERS + 1)) > limits.CORPUS_CHARACTERS:
                raise too_large(self.name, limits.CORPUS_CHARACTERS, "bytes")
            else:
                yield io.BytesIO(content)

    def own_path(self) -> str | None:
        """Where another process finds the same bytes as `binary` gives, if anywhere."""
        if self.depth or self.path == "-" or not os.path.isfile(self.path):
            return None
        with open(self.path, "rb") as file:
            return os.path.realpath(self.path) if file.read(2) == self.opening[:2] else None

    def on_disk(self) -> Path:
        """The path, for a format that cannot be read from a pipe."""
        if self.path == "-":
            raise UserError("This format cannot be read from standard input. Name a file.")
        if not os.path.exists(self.path):
            raise UserError(f"{self.name}: no such file.")
        return Path(self.path)

    def beside(self, path: Path) -> TextFile:
        """Another file of the same corpus."""
        return TextFile(path, self._encoding, limits.CORPUS_CHARACTERS)

    def text_id(self) -> str | int:
        """What names the file if it is one text."""
        return self.file_id or (1 if self.path == "-" else os.path.basename(self.path))

    def next_id(self) -> str | int:
        """What names the next record if nothing in it does. Call it once for each."""
        self._records += 1
        return f"{self.file_id}:{self._records}" if self.file_id else self._records

    def start_document(self, name: str | None = None) -> None:
        """Puts the sentences that follow in a new document, or in the one of that `name`."""
        known = self._document_numbers
        self._document_number = known.setdefault(name or object(), len(known) + 1)

    def heed_comment(self, line: str) -> None:
        """Starts a document if the comment does, as in CoNLL-U and CoNLL-2012."""
        if match := _NEW_DOCUMENT.match(line):
            self.start_document(match[1] and line.partition(";")[0])

    def restart(self) -> None:
        """Forgets the records that were read."""
        self._records = self._sentences = self._tokens = 0
        self.tally.clear()

    def counts(self) -> list[str]:
        """The `tally` as notes."""
        return [f"{count:,} {what}" for what, count in self.tally.items() if count]

    def error(self, line: int, problem: str) -> UserError:
        """An error about one of the file's lines."""
        return UserError(f"{self.name}, {self.unit} {line}: {problem}")

    def class_numbers(self, line: int, numbers: Sequence[object], problem: str) -> list[str]:
        """Numbered tags as `add` takes them. It is a `problem` if their names are not known."""
        if not self.label_names:
            advice = "Give the names that the numbers stand for, in order, with `label_names`."
            raise self.error(line, f"{problem} {advice}")
        return [NO_TAG if number is None else str(number) for number in numbers]

    def add(self, sentence: Sentence, line: int, token: str, tag: str | None) -> None:
        """Appends the token found on `line` to `sentence`."""
        if not sentence.tokens:
            sentence.line, sentence.document_number = line, self._document_number
            sentence.tags = None if tag is None else []
        elif len(sentence.tokens) >= limits.SENTENCE_TOKENS:
            raise self.error(
                sentence.line,
                f"this sentence has over {limits.SENTENCE_TOKENS:,} tokens. Split it.",
            )
        sentence.tokens.append(token)
        if tag is not None and sentence.tags is not None:
            if self.label_names and tag in _NO_CLASS:
                tag = NO_TAG
            elif self.label_names and _CLASS_NUMBER.fullmatch(tag):
                if not 0 <= int(tag) < len(self.label_names):
                    last = len(self.label_names) - 1
                    raise self.error(line, f"the tag {tag} has no name: only 0 to {last} have.")
                tag = self.label_names[int(tag)]
            sentence.tags.append(tag)
            self.line_of_tag.setdefault(tag, line)
