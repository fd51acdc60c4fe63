"""A table's rows as CSV or TSV, in which no cell is a formula."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import IO

from seqtag.formats.registry import Row
from seqtag.formats.sheet import csv_line, guard

_WORDS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?|[ap]m?|[et]"
)
# What a spreadsheet would take for a number, an amount, a date, a time, a truth value or an error.
_VALUE = re.compile(
    rf"(?=.*\d)(?:[\d\s.,:/%()'’+\-$€£¥₹]|(?:{_WORDS})(?![a-z]))+|\s*(?:true|false)\s*|#\S+[!?]|#n/a",
    re.IGNORECASE | re.DOTALL,
)
_SHOWN_AS_IT_IS = re.compile(r"0|[1-9][0-9]{0,10}")
# Where lists are written with semicolons, Excel starts a cell after one, even inside quotes.
_INNER_FORMULA = re.compile(r'(?<=[;\t\r\n])(?="?[=+\-@])')


def write(rows: Iterable[Row], out: IO[str], tabs: bool = False, as_text: bool = False) -> None:
    """Writes the rows. With `as_text`, a spreadsheet turns no text into a number or a date."""
    safe = _as_text if as_text else guard
    for row in rows:
        cells = (
            safe(c) if isinstance(c, str) else f"{c:.4f}" if isinstance(c, float) else c
            for c in row
        )
        out.write(csv_line(cells, "\t" if tabs else ","))


def _as_text(cell: str) -> str:
    if _VALUE.fullmatch(cell) and not _SHOWN_AS_IT_IS.fullmatch(cell):
        cell = f"'{cell}"
    else:
        cell = guard(cell)
    return _INNER_FORMULA.sub("'", cell)
