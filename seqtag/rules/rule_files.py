"""A file of rules, or a gazetteer's list of names: a sheet as people save it, or JSON Lines."""

from __future__ import annotations

import contextlib
import csv
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from seqtag.formats import sheet, xlsx
from seqtag.formats.input_file import Empty, InputFile
from seqtag.formats.parts import json_records, worksheets
from seqtag.rules.expressions import Expression
from seqtag.system import limits
from seqtag.system.errors import UserError, excerpt
from seqtag.system.textfile import PathLike, TextFile
from seqtag.text.splitting import Splitting

logger = logging.getLogger(__name__)

ALWAYS, NEVER = "always", "never"
_HEADINGS = {
    **dict.fromkeys(("label", "type", "entity type", "category", "tag"), "label"),
    **dict.fromkeys(("text", "name", "pattern", "term", "phrase"), "text"),
    **dict.fromkeys(("regex", "regexp", "regular expression"), "regex"),
    "action": "action",
}
_SEPARATORS = "\t,;|"
_TITLE_LINES, _SAMPLE_LINES = 10, 200

_Records = Iterator[tuple[int, Mapping[str, Any]]]


class Rule(NamedTuple):
    """That a `text`, or what a `regex` matches, is `always` or `never` an entity of a `label`.

    It has one of the two. A rule of `never` with no label is for every type.
    """

    label: str
    text: str = ""
    regex: str = ""
    action: str = ALWAYS


def rule_of(record: Mapping[str, Any]) -> Rule:
    """The checked rule of a record whose keys are those of `Rule`."""
    values = [record.get(key) or "" for key in Rule._fields]
    if not all(isinstance(value, str) for value in values):
        raise UserError(
            "a rule's label, text, regex and action must be strings. Write a pattern of tokens "
            "as a text or a regex."
        )
    label, text, regex, action = values
    label, text, action = label.strip(), text.strip(), action.strip().lower() or ALWAYS
    if action not in (ALWAYS, NEVER):
        raise UserError(f"the action must be {ALWAYS} or {NEVER}, not {excerpt(action)}.")
    if bool(text) == bool(regex.strip()):
        raise UserError(
            f"a rule needs a text or a regex, and this has {'both' if text else 'neither'}."
        )
    if not label.isprintable():
        raise UserError(f"the label {excerpt(label)} has a character that cannot be printed.")
    if not label and action == ALWAYS:
        raise UserError(f"{excerpt(text or regex)} needs a label, such as person.")
    if not text:
        Expression(regex)
    return Rule(label, text, "" if text else regex, action)


def by_role(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record under the keys of `Rule`. spaCy's "pattern" is a text."""
    return {role: record[key] for role, key in _columns(record).items()}


def read_rules(path: PathLike, types: Sequence[str] = ()) -> list[Rule]:
    """Every rule of a file. A sheet needs no header if one of its two columns has the `types`."""
    text = TextFile(path, max_characters=limits.NAME_LIST_CHARACTERS)
    file = InputFile(text, False, None, Splitting())
    rules = [rule for table in _tables(file) for rule in _rules(table, types)]
    if not rules:
        raise UserError(f"{file.name} has no name or rule in it.")
    for note in file.notes:
        logger.info("%s: %s", file.name, note)
    return rules


def _tables(file: InputFile) -> Iterator[InputFile]:
    """The file, or each sheet of a workbook that has anything in it."""
    if file.extension not in xlsx.FORMAT.extensions:
        yield file
        return
    file.unit = "row"
    with worksheets.opened(file) as sheets:
        for each in sheets:
            part = file.part(each.name if sheets[1:] else "", map(sheet.csv_line, each.rows()))
            with contextlib.suppress(Empty):
                if part.head:
                    yield part


def _rules(file: InputFile, types: Sequence[str]) -> Iterator[Rule]:
    if json_records.opens(file) or file.extension in (".jsonl", ".json"):
        records: _Records = ((n, by_role(record)) for n, record in json_records.objects(file))
    else:
        records = _sheet(file, types)
    for number, record in records:
        try:
            yield rule_of(record)
        except UserError as error:
            raise file.error(number, str(error)) from error


def _columns(headings: Iterable[str]) -> dict[str, str]:
    """The heading that plays each role. The role's own name comes before another word for it."""
    plain = {re.sub(r"[\s_]+", " ", str(each)).strip().lower(): each for each in headings}
    return {role: plain[name] for name, role in reversed(_HEADINGS.items()) if name in plain}


def _sheet(file: InputFile, types: Sequence[str]) -> _Records:
    for first, line in enumerate(file.head[:_TITLE_LINES], 1):
        for separator in _SEPARATORS:
            roles = _columns(header := _cells(line, separator))
            if "label" in roles and roles.keys() & {"text", "regex"}:
                _note_title(file, first - 1)
                return _under_header(file, first, header, separator)
    return _without_header(file, types)


def _under_header(file: InputFile, first: int, header: list[str], separator: str) -> _Records:
    places = {role: header.index(heading) for role, heading in _columns(header).items()}
    if unused := [each for i, each in enumerate(header) if each and i not in places.values()]:
        file.notes.append(f"these columns are not used: {', '.join(map(excerpt, unused))}")
    rows = csv.reader(file.head[first:], delimiter=separator, skipinitialspace=True, strict=True)
    number = first + 1
    try:
        for row in map(_trimmed, rows):
            if len(row) > len(header):
                problem = f"{len(row)} cells under {len(header)} headings."
                raise file.error(
                    number, f"{problem} Put a cell that holds the separator in quotes."
                )
            if row and row != header:
                yield number, {role: row[i] for role, i in places.items() if i < len(row)}
            number = first + rows.line_num + 1
    except csv.Error as error:
        problem = f'not valid CSV ({error}). Inside quotes, write a quotation mark as "".'
        raise file.error(number, problem) from error


def _without_header(file: InputFile, types: Sequence[str]) -> _Records:
    """The separator and the order are those under which most rows name one of the `types`."""
    known = {label.casefold() for label in types}

    def fit(layout: tuple[str, int]) -> int:
        rows = (_cells(line, layout[0]) for line in file.head[:_SAMPLE_LINES])
        return sum(
            not known.isdisjoint(map(str.casefold, row[layout[1] :])) for row in rows if row[1:]
        )

    separator = max(_SEPARATORS, key=lambda each: fit((each, 0)))
    if not fit((separator, 0)):
        if not types:
            raise UserError(
                f"{file.name} has no header row. Start it with one that names its columns, such "
                "as label,text or label,text,regex,action."
            )
        raise UserError(
            f"{file.name} has no line of a name and a type, with a tab, comma or semicolon between "
            f"them. The types are {', '.join(types)}."
        )
    column, begun = int(2 * fit((separator, 1)) >= fit((separator, 0))), False
    for number, line in enumerate(file.head, 1):
        row = list(filter(None, _cells(line, separator)))
        if len(row) == 2:
            if not begun:
                _note_title(file, number - 1)
            begun = True
            yield number, {"label": row[column], "text": row[1 - column]}
        elif row[2:]:
            raise file.error(
                number,
                f"{excerpt(line.strip())} has {len(row)} cells. Put a name that holds the "
                "separator in quotes, or start the file with a header such as name,type,source.",
            )
        elif row and begun:
            raise file.error(number, f"{excerpt(line.strip())} is not a name and a type.")


def _note_title(file: InputFile, lines: int) -> None:
    for number, line in enumerate(file.head[:lines], 1):
        if title := line.strip(f" \r\n{_SEPARATORS}"):
            file.notes.append(f"{file.unit} {number}, {excerpt(title)}, is skipped as a title")


def _cells(line: str, separator: str) -> list[str]:
    """A line is read alone, so that a stray quote spoils no other."""
    line = line[: csv.field_size_limit()].rstrip("\r\n")
    return _trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))


def _trimmed(row: list[str]) -> list[str]:
    """Up to the last cell that is filled."""
    cells = [cell.strip("\x1a").strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells
