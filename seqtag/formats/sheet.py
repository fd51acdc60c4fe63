"""A spreadsheet's CSV or TSV: a header row, then a token a row.

A sentence ends at an empty row, or where the sentence column changes.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, NamedTuple

from seqtag.formats.conll import DOCSTART
from seqtag.formats.source import Source
from seqtag.system.errors import NoTags, UserError, excerpt
from seqtag.text.sentence import Sentence

_TOKEN = re.compile(r"(token|word|form|text)s?")
_TAG = re.compile(r"(ner|bio|iob2?|entity|chunk|gold)?(tag|label)s?|ner|bio|iob2?|entity|chunk")
_POS = re.compile(r"[ux]?pos(tags?)?")
_SENTENCE = re.compile(r"(sentence|sent)(id|idx|no|nr|num|number|index)?")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUOTED = re.compile(r'"(?:[^"]|"")+"')


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]

    def find(self, pattern: re.Pattern[str]) -> list[int]:
        return [i for i, name in enumerate(self.names) if pattern.fullmatch(name)]


def _name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _header(head: list[str], lenient: bool = False) -> _Header | None:
    """The header row, which may have a title above it. `lenient` asks only for a token column."""
    for number, line in enumerate(head[:10], 1):
        for delimiter in ",;\t|":
            header = _Header(number, delimiter, [_name(c) for c in line[:2000].split(delimiter)])
            known = any(header.find(pattern) for pattern in (_TAG, _POS, _SENTENCE))
            if header.find(_TOKEN) and (known or (lenient and len(header.names) > 1)):
                return header
        if "\t" in line.strip():  # A row of a column file, and no title.
            break
    if lenient and _TOKEN.fullmatch(_name(head[0])):
        return _Header(1, ",", [_name(head[0])])
    return None


def looks_like(head: list[str]) -> bool:
    """Whether the file opens with a header row that names a token column."""
    return _header(head) is not None


def _rows(source: Source, header: _Header) -> Iterator[tuple[int, list[str]]]:
    lines = islice(source.lines(), header.line, None)
    if header.delimiter == "\t":  # Tab-separated files often hold a bare " as a token.
        for number, line in lines:
            cells = line.rstrip("\r\n").split("\t")
            yield number, [c[1:-1].replace('""', '"') if _QUOTED.fullmatch(c) else c for c in cells]
        return
    reader = csv.reader(
        (line for _, line in lines), delimiter=header.delimiter, skipinitialspace=True, strict=True
    )
    number = header.line + 1
    try:
        for row in reader:
            if any("\n" in cell and header.delimiter in cell for cell in row):
                raise csv.Error("a quotation mark swallows the rows after it")
            yield number, row
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        problem = f'not valid CSV ({error}). Write a quotation mark as """".'
        raise source.error(number, problem) from None


def _tag_index(source: Source, header: _Header) -> int:
    choice = source.tag_column
    if choice is None:
        found = header.find(_TAG) or header.find(_POS)
        if len(header.find(_TAG) + header.find(_POS)) > 1:
            name = header.names[found[-1]]
            source.notes.append(f"of several tag columns, {name} is taken; --tag_column overrides")
        if found:
            return found[-1]
    elif choice.isdecimal() and 1 <= int(choice) <= len(header.names):
        return int(choice) - 1
    elif _name(choice) in header.names:
        return header.names.index(_name(choice))
    problem = f"no tag column among {', '.join(header.names)}. Name one with --tag_column."
    raise NoTags(str(source.error(header.line, problem)))


def read(source: Source) -> Iterator[Sentence]:
    """The sentences under the header."""
    header = _header(source.head, lenient=True)
    if header is None:
        raise UserError(f"{source.name} has no header row. Start it with one, such as token,tag.")
    token = min(header.find(_TOKEN), key=lambda i: header.names[i].startswith("text"))
    tag = _tag_index(source, header) if source.labelled else None
    group = next(iter(header.find(_SENTENCE)), None)
    pos = next((i for i in header.find(_POS) if i != tag), None)
    others = {"pos" if i == pos else name: i for i, name in enumerate(header.names) if name}
    others = {name: i for name, i in others.items() if i not in (token, tag, group)}
    sentence, current = Sentence([]), ""
    for number, cells in _rows(source, header):
        row = [_unguard(cell.strip(" ")) for cell in cells]
        if any(row[len(header.names) :]):
            problem = f"{len(row)} cells under {len(header.names)} headings. Quote the token."
            raise source.error(number, problem)
        row += [""] * (len(header.names) - len(row))
        repeated = _name(row[token]) == header.names[token] and [*map(_name, row)] == header.names
        boundary = not "".join(row).strip() or row[token] == DOCSTART or repeated
        key = current if group is None or boundary else row[group] or current
        # With a sentence column, an empty row is only spacing.
        if sentence.tokens and (key != current or (boundary and group is None)):
            yield sentence
            sentence = Sentence([])
        current = key
        if boundary:
            continue
        if not row[token]:
            raise source.error(number, "the row has no token. Fill it in, or remove the row.")
        if tag is not None and not row[tag]:
            raise source.error(number, f"{excerpt(row[token])} has no tag. Fill it in.")
        source.add(sentence, number, row[token], None if tag is None else row[tag])
        for name, i in others.items():
            sentence.columns.setdefault(name, []).append(row[i])
    if sentence.tokens:
        yield sentence


def guard(cell: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes a token a row. The first sentence decides which optional columns there are."""
    writer = csv.writer(out, lineterminator="\n")
    names: list[str] = []
    for number, sentence in enumerate(sentences, 1):
        columns = {"token": sentence.tokens, "pos": sentence.columns.get("pos")}
        columns["tag"] = sentence.tags
        if sentence.entities is not None:
            columns["confidence"] = cells = [""] * len(sentence)
            for entity in sentence.entities:
                for i in range(entity.token_start, entity.token_end):
                    cells[i] = "" if entity.confidence is None else f"{entity.confidence:.4f}"
        if not names:
            names = [name for name, column in columns.items() if column is not None]
            writer.writerow(["sentence", *names])
        filled = [columns.get(name) or [""] * len(sentence) for name in names]
        writer.writerows([number, *map(guard, row)] for row in zip(*filled, strict=True))
