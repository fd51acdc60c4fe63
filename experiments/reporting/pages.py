"""Keeping the tables and plots of a Markdown page up to date, and its prose as it is.

A table's place is marked `<!-- report: RECIPE/NAME -->`, and ends at `<!-- end -->`. A file's name
after NAME asks for the plot instead, which is written there.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from experiments.papers import grids
from experiments.reporting import overview, plots, verdicts
from experiments.reporting.tables import Table
from seqtag.system import atomic
from seqtag.system.errors import UserError, error_at, unknown

Exhibit = Table | plots.LearningCurves | overview.SeedPlot
Exhibits = Mapping[str, Exhibit]

_NAMES = (*grids.TABLES, *verdicts.NAMES, *overview.NAMES)
_WANTED = re.compile(r"report:\s*(?P<recipe>\S+)/(?P<name>\w+)(?:\s+(?P<plot>\S+\.png))?")


def table_of(exhibit: Exhibit) -> Table:
    """The table itself, or the points of a figure."""
    return exhibit if isinstance(exhibit, Table) else exhibit.table()


def fill(page: Path, report: Mapping[str, Exhibits]) -> None:
    """Rewrites the marked places of `page` from each recipe's report. An error changes nothing."""
    drawings = []

    def body(mark: str) -> str:
        if not (wanted := _WANTED.fullmatch(mark)):
            raise UserError("a mark must look like <!-- report: cpu/ssd_table5 -->.")
        if wanted["name"] not in _NAMES:
            raise unknown("table", wanted["name"], _NAMES)
        exhibit = report.get(wanted["recipe"], {}).get(wanted["name"])
        if exhibit is None:
            return "Not run."
        if not wanted["plot"]:
            return table_of(exhibit).markdown_rows()
        if isinstance(exhibit, Table):
            raise UserError(f"{wanted['name']} is a table, and has no plot.")
        if not plots.is_replaceable(page.parent / wanted["plot"]):
            raise UserError(
                f"{wanted['plot']} exists, and is not a report's plot. Give the mark another name, "
                "or move that file."
            )
        drawings.append((exhibit, page.parent / wanted["plot"]))
        return f"![{exhibit.title}]({wanted['plot']})"

    text, count = rewritten(page, "report:.*?", body)
    if not count:
        raise UserError(f"{page} has no mark such as <!-- report: cpu/ssd_table5 -->.")
    for drawing, file in drawings:
        if not plots.shows(file, drawing.table()):
            drawing.plot(file)
    with atomic.replacing(page) as draft:
        draft.write_bytes(text.encode("utf-8", "surrogateescape"))


def rewritten(page: Path, pattern: str, body: Callable[[str], str]) -> tuple[str, int]:
    """The text of `page` with the `body` of each mark that fits `pattern`, and how many did."""
    try:  # Any encoding that extends ASCII comes back byte for byte.
        text = page.read_bytes().decode("utf-8", "surrogateescape")
    except OSError as error:
        raise UserError(f"{page} cannot be read: {error.strerror}.") from error
    newline = "\r\n" if "\r\n" in text else "\n"
    pieces, done = [], 0
    marks = re.finditer(rf"<!--\s*(?:({pattern})|end)\s*-->", text)
    for mark in (mark for mark in marks if mark[1]):
        try:
            if (end := next(marks, None)) is None or end[1]:
                raise UserError("this mark has no <!-- end -->.")
            filling = f"\n\n{body(mark[1])}\n\n".replace("\n", newline)
        except UserError as error:
            raise error_at(str(page), text.count("\n", 0, mark.start()) + 1, str(error)) from error
        pieces.append(text[done : mark.end()] + filling)
        done = end.start()
    return "".join(pieces) + text[done:], len(pieces)
