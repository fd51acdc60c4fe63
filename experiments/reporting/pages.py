"""Keeping the tables and plots of a Markdown page up to date, and its prose as it is.

A table's place is marked `<!-- report: RECIPE/NAME -->`, and ends at `<!-- end -->`. A file's name
after NAME asks for the plot instead, which is written there.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from experiments.papers import grids
from experiments.reporting import overview, plots, verdicts
from experiments.reporting.tables import Table
from seqtag.system import atomic
from seqtag.system.errors import UserError, unknown

Exhibit = Table | plots.LearningCurves | overview.SeedPlot
Exhibits = Mapping[str, Exhibit]

_NAMES = (*grids.TABLES, *verdicts.NAMES, *overview.NAMES)
_MARK = re.compile(r"<!--\s*(?:report:(?P<wanted>.*?)|end\s*)-->")
_WANTED = re.compile(r"\s*(?P<recipe>\S+)/(?P<name>\w+)(?:\s+(?P<plot>\S+\.png))?\s*")


def table_of(exhibit: Exhibit) -> Table:
    """The table itself, or the points of a figure."""
    return exhibit if isinstance(exhibit, Table) else exhibit.table()


def fill(page: Path, report: Mapping[str, Exhibits]) -> None:
    """Rewrites the marked places of `page` from each recipe's report. An error changes nothing."""
    text = _read(page)
    newline = "\r\n" if "\r\n" in text else "\n"
    pieces, drawings, done, marks = [], [], 0, _MARK.finditer(text)
    for mark in marks:
        if mark["wanted"] is None:
            continue
        where = f"{page}, line {text.count(chr(10), 0, mark.start()) + 1}"
        wanted, end = _WANTED.fullmatch(mark["wanted"]), next(marks, None)
        if not wanted:
            raise UserError(f"{where}: a mark must look like <!-- report: cpu/ssd_table5 -->.")
        if end is None or end["wanted"] is not None:
            raise UserError(f"{where}: this mark has no <!-- end -->.")
        if wanted["name"] not in _NAMES:
            raise UserError(f"{where}: {unknown('table', wanted['name'], _NAMES)}")
        exhibit = report.get(wanted["recipe"], {}).get(wanted["name"])
        if exhibit is None:
            body = "Not run."
        elif not wanted["plot"]:
            body = table_of(exhibit).markdown_rows()
        elif isinstance(exhibit, Table):
            raise UserError(f"{where}: {wanted['name']} is a table, and has no plot.")
        elif not plots.is_replaceable(page.parent / wanted["plot"]):
            raise UserError(
                f"{where}: {wanted['plot']} exists, and is not a report's plot. Give the mark "
                "another name, or move that file."
            )
        else:
            body = f"![{exhibit.title}]({wanted['plot']})"
            drawings.append((exhibit, page.parent / wanted["plot"]))
        pieces += [text[done : mark.end()], f"\n\n{body}\n\n".replace("\n", newline)]
        done = end.start()
    if not pieces:
        raise UserError(f"{page} has no mark such as <!-- report: cpu/ssd_table5 -->.")
    for drawing, file in drawings:
        if not plots.shows(file, drawing.table()):
            drawing.plot(file)
    with atomic.replacing(page) as draft:
        draft.write_bytes("".join([*pieces, text[done:]]).encode("utf-8", "surrogateescape"))


def _read(page: Path) -> str:
    """Any encoding that extends ASCII comes back byte for byte."""
    try:
        return page.read_bytes().decode("utf-8", "surrogateescape")
    except OSError as error:
        raise UserError(f"{page} cannot be read: {error.strerror}.") from error
