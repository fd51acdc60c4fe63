"""An Excel workbook, whose open sheet is read as if it had been saved as CSV."""

from __future__ import annotations

import datetime
import warnings
import zipfile
import zlib
from collections.abc import Iterator

from seqtag.formats import sheet
from seqtag.formats.input_file import InputFile
from seqtag.formats.registry import Format, library
from seqtag.system.errors import UserError
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, SyntaxError, ValueError, OSError)


def read(file: InputFile) -> Iterator[Sentence | Document]:
    """The sentences of the sheet that the workbook opens at."""
    file.take(_lines(file))
    return sheet.read(file)


def _lines(file: InputFile) -> Iterator[str]:
    """One for each row, even if its cells have line breaks, so that a message names the row."""
    path, openpyxl = file.on_disk(), library("openpyxl", "tables")
    file.unit = "row"
    try:
        with open(path, "rb") as opened:
            with warnings.catch_warnings():  # Of styles and extensions, which are not read.
                warnings.simplefilter("ignore")
                book = openpyxl.load_workbook(opened, read_only=True, data_only=True)
            page = book.active if book.active in book.worksheets else book.worksheets[0]
            if len(book.worksheets) > 1:
                file.notes.append(f"of several sheets, the open one, {page.title!r}, is read")
            page.reset_dimensions()  # Some programs store wrong ones.
            yield from (sheet.csv_line(map(_text, row)) for row in page.values)
    except _DAMAGE as error:
        raise UserError(
            f"{file.name} is not an Excel workbook, or is damaged or has a password ({error})."
        ) from error


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, str):  # Excel stores a carriage return as _x000D_.
        return str(library("openpyxl.utils.escape", "tables").unescape(value))
    return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)


FORMAT = Format("xlsx", (".xlsx", ".xlsm"), read=read)
