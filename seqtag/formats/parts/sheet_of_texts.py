"""A sheet with a raw text in each row, beside its id and any other fields."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import records
from seqtag.system import limits
from seqtag.system.errors import NoTags
from seqtag.text.document import Document
from seqtag.text.word_boundaries import UNSPACED

# The headings that a column of texts is known by, the likeliest first.
_NAMES = ("text", "texts", "body", "content", "document", "abstract", "message", "sentence")
_SAMPLE = 200  # Lines under a header that it is judged by.


class Layout(NamedTuple):
    """The header's `line`, how cells are written, their `headings`, and that of the `text`."""

    line: int
    delimiter: str
    quoted: bool
    headings: list[str]
    text: str
    sample: list[list[str]]

    def has_prose(self) -> bool:
        """Whether many of the texts are longer than a token."""
        i = self.headings.index(self.text)
        cells = [row[i].strip() for row in self.sample if row[i:] and row[i].strip()]
        long = sum(len(cell.split()) > 1 or len(UNSPACED.findall(cell)) > 6 for cell in cells)
        return 3 * long > len(cells)

    def is_regular(self) -> bool:
        """Whether there is an id, and each row has a cell for each heading."""
        widths = {len(row) for row in self.sample}
        return records.key_of(self.headings, "id") is not None and widths == {len(self.headings)}


def find(file: InputFile) -> Layout | None:
    """The first row that heads a column of texts. It may have a title above it."""
    names = [file.text_column] if file.text_column else _NAMES
    wanted = re.compile("|".join(map(re.escape, names)), re.IGNORECASE)
    for number, line in enumerate(file.head[:10], 1):
        if not wanted.search(line := re.split("[\r\n]", line[:10_000])[0]):
            continue
        rows = {d: next(csv.reader([line], delimiter=d, skipinitialspace=True)) for d in ",;\t|"}
        for delimiter in sorted(rows, key=lambda d: -len(rows[d])):
            headings = _distinct(rows[delimiter])
            text = next(filter(None, (records.key_of(headings, name) for name in names)), None)
            if text is not None and (len(headings) > 1 or number == 1 or file.text_column):
                if _has_rows(file.head[: number - 1], delimiter):
                    return None
                below = file.head[number : number + _SAMPLE]
                quoted = delimiter != "\t" or _is_quoted(below)
                sample = _sample(below, delimiter, quoted)
                return Layout(number, delimiter, quoted, headings, text, sample)
    return None


def _has_rows(above: list[str], delimiter: str) -> bool:
    """Whether what lies above a header is more than a title, and would be lost as one."""
    rows = ([c for c in row if c.strip()] for row in _sample(above, delimiter, quoted=True))
    return any(len(row) > 1 and len(row[-1].split()) > 3 for row in rows)


def _distinct(cells: list[str]) -> list[str]:
    headings: list[str] = []
    for i, cell in enumerate(map(str.strip, cells), 1):
        headings.append(f"{cell or 'column'}_{i}" if not cell or cell in headings else cell)
    return headings


def _is_quoted(lines: list[str]) -> bool:
    """Spreadsheets quote tab-separated cells, but in other programs' files a " is only text."""
    try:
        list(_split(lines, "\t", True))
    except csv.Error as error:
        return len(lines) == _SAMPLE and "end of data" in str(error)
    return True


def _sample(lines: list[str], delimiter: str, quoted: bool) -> list[list[str]]:
    try:
        rows = _split(lines, delimiter, quoted, strict=False)
        return [row for _, row in rows if "".join(row).strip()]
    except csv.Error:
        return []


def _split(
    lines: Iterable[str], delimiter: str, quoted: bool, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, as they are written, after the number of lines read so far."""
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=strict,
    )
    while True:
        usual = csv.field_size_limit(limits.LINE_CHARACTERS)  # It is the whole process's setting.
        try:
            row = next(reader, None)
        finally:
            csv.field_size_limit(usual)
        if row is None:
            return
        yield reader.line_num, row


def read(file: InputFile, layout: Layout) -> Iterator[Document]:
    """A document for each row."""
    if file.labelled:
        raise NoTags(
            f"{file.name} is a sheet of texts, with no tag for each token. "
            "From an annotation tool, export JSON."
        )
    if any(line.strip(f" \r\n{layout.delimiter}") for line in file.head[: layout.line - 1]):
        file.notes.append(f"the title above the header on line {layout.line} is skipped")
    for number, record in rows(file, layout):
        yield records.document(file, number, record, layout.text)


def rows(file: InputFile, layout: Layout) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number, and its cells by their headings."""
    width, number = len(layout.headings), layout.line + 1
    lines = (line for _, line in islice(file.lines(), layout.line, None))
    try:
        for read, row in _split(lines, layout.delimiter, layout.quoted):
            if width == 1 and layout.quoted:  # A list of texts that nobody quoted.
                row = [layout.delimiter.join(row)]
            if "".join(row[width:]).strip():
                problem = f"{len(row)} cells under {width} headings. Put the text in quotes."
                raise file.error(number, problem)
            if "".join(row).strip(" \t\x1a") and _distinct(row) != layout.headings:
                yield number, dict(zip(layout.headings, row + [""] * width, strict=False))
            number = layout.line + read + 1
    except csv.Error as error:
        problem = f'not valid CSV ({error}). Inside quotes, write a quotation mark as "".'
        raise file.error(number, problem) from error
