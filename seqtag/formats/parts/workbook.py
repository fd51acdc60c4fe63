"""Writing an Excel workbook a row at a time. Text is stored as text, whatever it looks like."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from seqtag.formats.registry import Row, library
from seqtag.system import atomic
from seqtag.system.errors import UserError, excerpt

_MOST_ROWS, _MOST_CHARACTERS = 1_048_576, 32_767  # Excel's limits, for a sheet and for a cell.
_FULL = 1_000_000  # Past this row, a new document or sentence starts a new sheet.
_WIDEST, _WIDEST_CONTEXT = 50, 130  # In characters.
_FORMATS = {str: {"num_format": "@"}, int: {"num_format": "0"}, float: {"num_format": "0.0000"}}


class Sheet:
    """A table with a frozen header and a filter. If it is too long, it goes on in "NAME 2".

    Attributes:
        count: How many rows were added.
    """

    def __init__(self, book: Any, name: str, header: Row) -> None:
        self._book, self._name, self._header = book, name, header
        self._formats = {kind: book.add_format(format) for kind, format in _FORMATS.items()}
        self._widths = [len(str(heading)) + 3 for heading in header]  # With the filter's button.
        self._pages = self._rows = self.count = 0
        self._page: Any = None
        self._group: object = None
        self._start_page()

    def add(self, row: Row) -> None:
        """Writes the next row."""
        if self._rows == _MOST_ROWS or (self._rows >= _FULL and row[0] != self._group):
            self.finish()
            self._start_page()
        for i, cell in enumerate(row):
            if isinstance(cell, str) and cell:
                if self._page.write_string(self._rows, i, cell, self._formats[str]):
                    raise UserError(
                        f"The {self._header[i]} {excerpt(cell)} is longer than the "
                        f"{_MOST_CHARACTERS:,} characters of a workbook's cell. Write a .csv file."
                    )
                self._widths[i] = max(self._widths[i], len(cell) + 1)
            elif isinstance(cell, int | float):
                kind = int if isinstance(cell, int) else float
                self._page.write_number(self._rows, i, cell, self._formats[kind])
                self._widths[i] = max(self._widths[i], len(str(int(cell))) + 1)
        self._rows, self._group = self._rows + 1, row[0]
        self.count += 1

    def finish(self) -> None:
        """Sets what depends on all the rows."""
        self._page.autofilter(0, 0, self._rows - 1, len(self._header) - 1)
        for i, width in enumerate(self._widths):
            widest = _WIDEST_CONTEXT if self._header[i] == "context" else _WIDEST
            self._page.set_column(i, i, min(width + 1, widest))

    def _start_page(self) -> None:
        self._pages, self._rows = self._pages + 1, 1
        name = self._name if self._pages == 1 else f"{self._name} {self._pages}"
        self._page = self._book.add_worksheet(name)
        self._page.write_row(0, 0, self._header, self._book.add_format({"bold": True}))
        self._page.freeze_panes(1, 0)
        self._page.ignore_errors({"number_stored_as_text": f"A1:XFD{_MOST_ROWS}"})


@contextlib.contextmanager
def sheets(path: str) -> Iterator[Callable[[str, Row], Sheet]]:
    """Yields what adds a sheet, given its name and header, and saves the workbook at the end."""
    xlsxwriter = library("xlsxwriter", "tables")
    added: list[Sheet] = []

    def add(name: str, header: Row) -> Sheet:
        added.append(Sheet(book, name, header))
        return added[-1]

    with atomic.replacing(path) as draft:
        # The rows wait in the draft's private folder, which is cleared even after a kill.
        options = {"constant_memory": True, "tmpdir": str(draft.parent), "use_zip64": True}
        book = xlsxwriter.Workbook(str(draft), options)
        yield add
        for sheet in added:
            sheet.finish()
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # The OSError, which `replacing` explains.


def save(rows: Iterable[Row], path: str, name: str) -> None:
    """Writes one table, whose first row is its header."""
    with sheets(path) as add:
        rows = iter(rows)
        sheet = add(name, next(rows))
        for row in rows:
            sheet.add(row)
