"""The cells of an Excel workbook as text, a row at a time."""

from __future__ import annotations

import contextlib
import datetime
import functools
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.registry import library
from seqtag.system import unpacking
from seqtag.system.errors import UserError

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, SyntaxError, ValueError, OSError)


class Worksheet:
    """One sheet. `formulas` are those among the rows given so far that have no stored value."""

    def __init__(self, file: InputFile, values: Any, with_formulas: Callable[[], Any]) -> None:
        self.name: str = values.title
        self.formulas: set[str] = set()
        self._file, self._values, self._with_formulas = file, values, with_formulas

    def rows(self) -> Iterator[list[str]]:
        """Each row's stored values. A formula that has none stands in its place."""
        typed = self._typed()  # It is read only as far as the last cell that may be such a one.
        with _explained(self._file):
            for number, row in enumerate(_rows(self._values)):
                cells = [_text(cell.value) for cell in row]
                if unsure := [i for i, cell in enumerate(row) if _may_be_formula(cell)]:
                    same = next(each for own, each in typed if own == number)
                    for i in (i for i in unsure if same[i].data_type == "f"):
                        cells[i] = str(getattr(same[i].value, "text", same[i].value))
                        self.formulas.add(cells[i])
                yield cells

    def _typed(self) -> Iterator[tuple[int, Any]]:
        yield from enumerate(_rows(self._with_formulas()[self.name]))


@contextlib.contextmanager
def opened(file: InputFile) -> Iterator[list[Worksheet]]:
    """The workbook's sheets in order, with the hidden ones."""
    library("openpyxl", "tables")
    with file.binary() as stream:
        with _explained(file):
            unpacking.check_zip(file.name, stream, _is_held)
            sheets = _load(stream, data_only=True).worksheets
        with_formulas = functools.cache(lambda: _load(stream, data_only=False))
        yield [Worksheet(file, each, with_formulas) for each in sheets]


def _is_held(part: str) -> bool:
    return part.endswith((".xml", ".rels")) and not part.startswith(("xl/worksheets/s", "xl/pivot"))


def _load(stream: IO[bytes], data_only: bool) -> Any:
    with warnings.catch_warnings():  # Of styles and extensions, which are not read.
        warnings.simplefilter("ignore")
        return library("openpyxl", "tables").load_workbook(
            stream, read_only=True, data_only=data_only, keep_links=False
        )


@contextlib.contextmanager
def _explained(file: InputFile) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except _DAMAGE as error:
        raise UserError(
            f"{file.name} is not an Excel workbook, or is damaged or has a password ({error})."
        ) from error


def _rows(worksheet: Any) -> Any:
    worksheet.reset_dimensions()  # Some programs store wrong ones.
    return worksheet.rows


def _may_be_formula(cell: Any) -> bool:
    """The cell is in the file, but has no value, and is not marked as an empty string."""
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "row")


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, str) and "_x" in value:  # Excel stores a carriage return as _x000D_.
        return str(library("openpyxl.utils.escape", "tables").unescape(value))
    return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)
