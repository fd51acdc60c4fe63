"""Column files: a token a line, and a blank line between sentences."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from seqtag.formats import layout, treebanks
from seqtag.formats.source import Source
from seqtag.system.errors import UserError, excerpt
from seqtag.text import schemes
from seqtag.text.sentence import Sentence

DOCSTART = "-DOCSTART-"
_BLANKS = " \t\r\n\f\v\x1a"  # Other white space, such as a no-break space, can be a token.
_GAP = re.compile(r"[ \t]+")
_METADATA = re.compile(r"# ?[\w.]+( \w+)? = ")


def split_on_blanks(line: str) -> list[str]:
    """The fields of a line; none for a blank one."""
    line = line.strip(_BLANKS)
    return _GAP.split(line) if line and not line.isspace() else []


def _split_on_tabs(line: str) -> list[str]:
    """The fields of a line whose tokens may hold spaces."""
    fields = [field for part in line.split("\t") if (field := part.strip(_BLANKS))]
    return fields if len(fields) > 1 and not line.isspace() else split_on_blanks(line)


def _splitter(head: list[str]) -> Callable[[str], list[str]]:
    """Tabs separate the columns, unless nearly every line has spaces between them too."""
    tabbed = [line for line in head[:1000] if "\t" in line.strip(_BLANKS)]
    spaced = sum(len(split_on_blanks(line)) > len(_split_on_tabs(line)) for line in tabbed)
    return split_on_blanks if spaced >= max(5, 0.9 * len(tabbed)) else _split_on_tabs


def looks_like(head: list[str]) -> bool:
    """Whether these lines are columns, and not running text."""
    if treebanks.reader_for(head) is not None:
        return True
    rows = _rows(head[:2000], _splitter(head))
    if len(rows) < 2 or _usual_width(rows)[1] < 0.8 * len(rows):
        return False
    width = _usual_width(rows)[0]
    rows = [row for row in rows if len(row) == width]
    if width == 1:
        return len(rows) > 2 * sum(not line.strip() for line in head[:2000])
    ends = [Counter(row[i] for row in rows) for i in (0, -1)]
    tags_last = sum(n for tag, n in ends[1].items() if tag.isupper()) > len(rows) / 2
    few_last = width < 5 and len(ends[1]) * 2 <= len(ends[0]) and len(rows) > 20
    return tags_last or few_last or any(map(schemes.mostly_span_tags, ends))


def _rows(lines: list[str], split: Callable[[str], list[str]]) -> list[list[str]]:
    """The rows to judge the layout by: without those that may be comments."""
    rows = [row for line in lines if (row := split(line)) and not row[0].startswith(DOCSTART)]
    sure = (row for row in rows if row[0][0] != "#" or schemes.is_span_tag(row[-1]))
    return list(sure) or rows


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest width and its count. In a tie it is the short rows that lack something."""
    return max(Counter(map(len, rows)).items(), key=lambda item: (item[1], item[0]))


def read(source: Source) -> Iterator[Sentence]:
    """The sentences of a column file of any dialect."""
    dialect = treebanks.reader_for(source.head)
    if dialect is not None:
        yield from dialect(source)
        return
    split = _splitter(source.head)
    rows = _rows(source.head, split)
    if not rows:
        return
    width = _usual_width(rows)[0]
    if width == 1 and source.labelled and any(len(row) > 1 for row in rows):
        width = _usual_width([row for row in rows if len(row) > 1])[0]
    columns = layout.infer(source, [row for row in rows if len(row) == width])
    del rows
    sentence, comments = Sentence([]), 0
    for number, line in source.lines():
        row = split(line)
        if not row or row[0].startswith(DOCSTART):
            if sentence.tokens:
                yield sentence
                sentence = Sentence([])
        elif not sentence.tokens and row[0][0] == "#" and _is_comment(line, row, width, columns):
            comments += 1
        elif len(row) != width:
            raise source.error(number, _wrong_width(line, len(row), width))
        else:
            tag = row[columns.tag] if source.labelled and columns.tag is not None else None
            source.add(sentence, number, row[columns.token], tag)
            for name, i in columns.others.items():
                sentence.columns.setdefault(name, []).append(row[i])
    if sentence.tokens:
        yield sentence
    if comments:
        source.notes.append(f"{comments} comment line(s) skipped")


def _is_comment(line: str, row: list[str], width: int, columns: layout.Layout) -> bool:
    """A line that starts with # is a token wherever it can be one."""
    if len(row) != width:
        return line.startswith(("# ", "##")) or len(row) > width
    if columns.spans and columns.tag is not None:
        return line.startswith("# ") and not schemes.is_span_tag(row[columns.tag])
    return _METADATA.match(line) is not None


def _wrong_width(line: str, found: int, width: int) -> str:
    advice = (
        "Add the missing tag, or remove the line."
        if found < width
        else "If a token holds a space, separate the columns with tabs."
    )
    return f"{excerpt(line.strip())} has {found} column(s) where the rest have {width}. {advice}"


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes tab-separated columns: the token, its part of speech if known, and its tag."""
    for sentence in sentences:
        columns = [sentence.tokens, sentence.columns.get("pos"), sentence.tags]
        for row in zip(*filter(None, columns), strict=True):
            line = "\t".join(row)
            if line.count("\t") >= len(row) or "\n" in line or "\r" in line or not row[0].strip():
                raise UserError(
                    f"The token {excerpt(row[0])} in the sentence at line {sentence.line} cannot "
                    "stand in a column file. Use --output_format=jsonl."
                )
            out.write(line + "\n")
        out.write("\n")
