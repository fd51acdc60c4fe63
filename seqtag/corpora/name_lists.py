"""A file of names and their types: two columns, as a spreadsheet or a text editor saves them."""

from __future__ import annotations

import csv
import logging
from collections.abc import Iterable, Sequence

from seqtag.system import limits
from seqtag.system.errors import UserError, error_at, excerpt
from seqtag.system.textfile import PathLike, TextFile

logger = logging.getLogger(__name__)

_SAMPLE_LINES = 200


def read_names(path: PathLike, types: Sequence[str]) -> list[tuple[str, str]]:
    """Each name with its type. The columns may come in either order, under a header or not.

    The separator and the order are those under which most rows name one of the `types`.
    """
    file = TextFile(path, max_characters=limits.NAME_LIST_CHARACTERS)
    lines, known = list(file), {label.casefold() for label in types}

    def fit(layout: tuple[str, int]) -> int:
        rows = (_cells(line, layout[0]) for line in lines[:_SAMPLE_LINES])
        return sum(len(row) > 1 and row[layout[1]].casefold() in known for row in rows)

    separator, column = layout = max(((s, c) for s in "\t,;" for c in (-1, 0)), key=fit)
    if not fit(layout):
        raise UserError(
            f"{file.name} has no line of a name and a type, with a tab, comma or semicolon between "
            f"them. The types are {', '.join(types)}."
        )
    entries: list[tuple[str, str]] = []
    for number, line in enumerate(lines, 1):
        row = _cells(line, separator)
        if row and (entries or (len(row) > 1 and row[column].casefold() in known)):  # Past headers.
            if len(row) != 2:
                problem = f"{excerpt(line.strip())} is not a name and a type."
                advice = " Put a name that holds the separator in quotes." if row[2:] else ""
                raise error_at(file.name, number, problem + advice)
            entries.append((row[-1 - column], row[column]))
    return entries


def of_known_types(
    entries: Iterable[tuple[str, str]], types: Sequence[str]
) -> list[tuple[str, str]]:
    """The entries with their types spelt as in `types`. A warning counts those of other types."""
    spelt = {label.casefold(): label for label in types} | {label: label for label in types}
    kept, others = [], []
    for name, label in entries:
        if not (known := spelt.get(label, spelt.get(label.casefold()))):
            others.append(label)
        elif name.strip():
            kept.append((name, known))
    if not kept:
        raise UserError(f"The gazetteer has no name of the types {', '.join(types)}.")
    if others:
        logger.warning(
            "%d of the gazetteer's names are left out, as the labelled sentences have no %s",
            len(others),
            " or ".join(map(excerpt, sorted(set(others))[:5])),
        )
    return kept


def _cells(line: str, separator: str) -> list[str]:
    """The cells that are not empty. Each line is read alone, so a stray quote spoils no other."""
    line = line[: csv.field_size_limit()].rstrip("\r\n")
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]
