"""The formats that exist. Each is the `FORMAT` of one module in this folder, and is found there."""

from __future__ import annotations

import enum
import functools
import importlib
import os
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import IO, Any

import seqtag.formats
from seqtag.formats.input_file import InputFile
from seqtag.system.errors import UserError
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence

Cell = str | int | float | None
Row = Sequence[Cell]


class Fit(enum.IntEnum):
    """The evidence that a file is in a format. The strongest wins, and a tie is refused."""

    NO = 0
    POSSIBLE = 1  # No more likely than raw text, which any file may be.
    LIKELY = 2
    NAME = 3  # The file's name says so.
    LAYOUT = 4  # The lines have the format's shape.
    SYNTAX = 5  # Nearly every item is written in the format's way.
    HEADER = 6  # The file opens as only this format does.
    DIALECT = 7  # It also has what sets this format apart from a wider one, such as JSON Lines.
    TOOL = 8  # It has keys that only one tool writes.
    WANTED = 9  # It fits another format too, but this one has the spans that were asked for.


@dataclass(frozen=True)
class Format:
    """A file format, which may be read, written or both.

    Attributes:
        name: What `format=` calls it.
        extensions: The endings, in lower case and with their dot, that choose it for output.
        recognise: Judges a file by its `head`. A format without this is chosen by its extensions,
            before any text is decoded, as a binary one must be.
        read: Yields sentences of tokens, or documents of text, with labels if `file.labelled`.
            It takes `file.lines()`, `file.text()`, or `file.path` for a binary file or a pair.
        write: Writes sentences, or documents if it is `of_documents`, to a text stream.
        save: In place of `write`, for a binary file or a pair: writes them at a path, through
            `seqtag.system.atomic`.
        rows: In place of `write`, for a table: yields its header and then its rows, which become
            CSV, TSV or a workbook, as the file's name says.
        heading: If its sentences have no place for an id, the line that names their document.
        has_tags: Whether it has a place for tags.
        has_overlaps: Whether it can hold entities that overlap.
        has_unknown: Whether it can say that some tokens of a labelled text are not labelled.
        has_gaps: Whether it can say that, and also that they are not labelled for one type.
        marks_guesses: Whether it tells a model's guesses from labels, even without confidences.
        drives_terminal: Whether `write` sends escape codes of its own, and makes its text harmless.
        holds: Whether a folder is one corpus in this format, which `read` then takes whole.
        of_documents: Whether it writes documents, and so needs their ids, fields and whole texts.
        opens: Whether a file's first bytes show this format, for one that decodes its own text.
    """

    name: str
    extensions: tuple[str, ...] = ()
    recognise: Callable[[InputFile], Fit] | None = None
    read: Callable[[InputFile], Iterable[Sentence | Document]] | None = None
    write: Callable[[Iterable[Any], IO[str]], None] | None = None
    save: Callable[[Iterable[Any], str], None] | None = None
    rows: Callable[[Iterable[Any]], Iterator[Row]] | None = None
    heading: Callable[[str], str] | None = None
    has_tags: bool = True
    has_overlaps: bool = True
    has_unknown: bool = False
    has_gaps: bool = False
    marks_guesses: bool = False
    drives_terminal: bool = False
    holds: Callable[[Path], bool] | None = None
    of_documents: bool = False
    opens: Callable[[bytes], bool] | None = None


def library(module: str, extra: str) -> ModuleType:
    """A format's own library, which comes with one of our extras."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UserError(
            f"This format needs {module.partition('.')[0]} ({error}). "
            f"Install ssd-tf with its {extra} extra."
        ) from error


@functools.cache
def formats() -> tuple[Format, ...]:
    """Every format. Their modules are all imported, so each imports a heavy library only on use."""
    found = pkgutil.iter_modules(seqtag.formats.__path__, "seqtag.formats.")
    modules = [importlib.import_module(module.name) for module in found]
    return tuple(module.FORMAT for module in modules if hasattr(module, "FORMAT"))


def readable() -> dict[str, Format]:
    """The formats that have a reader, by name."""
    return {format.name: format for format in formats() if format.read}


def writable() -> dict[str, Format]:
    """The formats that have a writer, by name."""
    return {each.name: each for each in formats() if each.write or each.save or each.rows}


def binary_format(file: InputFile) -> Format | None:
    """The format that the file's name or else its first bytes show, before any text is decoded."""
    candidates = readable().values()
    named = (
        each for each in candidates if not each.recognise and file.extension in each.extensions
    )
    opened = (each for each in candidates if each.opens and each.opens(file.opening))
    return next(chain(named, opened), None)


def detect(file: InputFile) -> Format:
    """The format that fits `file` best."""
    candidates = readable().values()
    is_folder = os.path.isdir(file.path)
    for format in candidates:
        if is_folder and format.holds and format.holds(Path(file.path)):
            return format
    if found := binary_format(file):
        return found
    fits = {format: format.recognise(file) for format in candidates if format.recognise}
    best, *rivals = (format for format, fit in fits.items() if fit == max(fits.values()))
    if rivals:
        raise UserError(
            f"{file.name} can be read as {best.name} or as {rivals[0].name}, and the wrong one "
            f'would lose words. Choose with `format="{best.name}"` or `format="{rivals[0].name}"`.'
        )
    return best
