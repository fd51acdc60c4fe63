"""A spreadsheet's CSV or TSV: a header row, then a token or a whole sentence a row."""

from __future__ import annotations

import ast
import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from seqtag.formats.conll import DOCSTART
from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import sheet_header, sheet_of_texts
from seqtag.formats.parts.sheet_header import Header
from seqtag.formats.registry import Fit, Format
from seqtag.system.errors import UserError, excerpt
from seqtag.text import schemes
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_LIST = re.compile(rf"\[\s*(?:(?:{_STRING.pattern})[,\s]*)*\]")  # NumPy writes no commas.
_NULL = "None|null"
_NUMBERS = re.compile(rf"\[(?:-?\d|[,\s]|{_NULL})*\]")

_Rows = Iterator[tuple[int, list[str]]]


def recognise(file: InputFile) -> Fit:
    """Whether the file opens with a header row that names a column of tokens or of texts."""
    if sheet_header.find(file.head) is not None:
        return Fit.HEADER
    if texts := sheet_of_texts.find(file):
        named, regular = file.extension in (".csv", ".tsv"), texts.is_regular()
        if file.text_column or regular or (named and texts.has_prose()):
            return Fit.SYNTAX
    is_sheet = file.extension == ".csv" or (file.extension == ".tsv" and file.text_column)
    return Fit.NAME if is_sheet else Fit.NO


def read(file: InputFile) -> Iterator[Sentence | Document]:
    """The sentences under the header."""
    header = sheet_header.find(file.head, lenient=True)
    texts = sheet_of_texts.find(file)
    if texts and (file.text_column or header is None or _has_texts(file, header, texts)):
        return sheet_of_texts.read(file, texts)
    if file.text_column:
        raise UserError(
            f"{file.name} has no column {excerpt(file.text_column)}. "
            f"It starts with {excerpt(file.head[0].strip(), 200)}."
        )
    if header is None:
        raise UserError(
            f"{file.name} has no header row that is known. Start it with one, such as token,tag "
            "or id,text. Or name its column of texts with `text_column`."
        )
    tag = header.tag_column(file) if file.labelled else None
    if any(line.strip(f" \r\n{header.delimiter}") for line in file.head[: header.line - 1]):
        file.notes.append(f"the title above the header on line {header.line} is skipped")
    read_rows = _sentence_rows if _has_sentence_rows(header) else _token_rows
    return read_rows(file, header, tag, _rows(file, header))


def _has_texts(file: InputFile, header: Header, texts: sheet_of_texts.Layout) -> bool:
    """Whether each row is a text of its own, and not a token or a sentence with its tags."""
    if not header.names[header.token].startswith("text") or _has_sentence_rows(header):
        return False
    spans = (
        schemes.is_span_tag(row[i].strip()) for row in header.sample for i in header.tag_columns
    )
    if 2 * sum(spans) > len(header.sample):
        return False
    has_tags = bool(header.tag_columns) and (file.labelled or not texts.is_regular())
    return texts.has_prose() or not (has_tags or header.numbers_sentences)


def _rows(file: InputFile, header: Header) -> _Rows:
    """Each row's line number and cells, one for each heading."""
    width = len(header.names)
    lines = (line for _, line in islice(file.lines(), header.line, None))
    number = header.line + 1
    try:
        for length, cells in sheet_header.split(lines, header.delimiter, strict=True):
            row = [cell.strip(" \x1a\xa0") or cell.strip(" \x1a") for cell in cells]
            if length > 1 and any(_swallows_rows(cell, header) for cell in row):
                raise csv.Error("a quotation mark swallows the rows after it")
            if any(row[width:]):
                problem = f"{len(row)} cells under {width} headings. Quote the token."
                raise file.error(number, problem)
            row = (row + [""] * width)[:width]
            comment = len(cells) == 1 < width and row[0].startswith("# ")
            if not comment:
                yield number, [""] * width if header.is_repeated_in(row) else row
            number += length
    except csv.Error as error:
        problem = f'not valid CSV ({error}). Write a quotation mark as """".'
        raise file.error(number, problem) from error


def _swallows_rows(cell: str, header: Header) -> bool:
    """Whether a cell of several lines is really rows that lie between two stray marks."""
    rows = [line.split(header.delimiter) for line in cell.splitlines()]
    whole = [row for row in rows[1:] if len(row) == len(header.names) > 1]
    tagged = any(schemes.is_span_tag(part) for row in rows if len(row) > 1 for part in row)
    return len(rows) > 1 and (tagged or any(part.isupper() for row in whole for part in row))


def _token_rows(
    file: InputFile, header: Header, tag: int | None, rows: _Rows
) -> Iterator[Sentence]:
    """A sentence ends where its number or document changes; with no numbers, at an empty row."""
    token, others = header.token, header.other_columns(tag)
    above = dict.fromkeys(header.groups, "")
    sentence, ended = Sentence([]), False
    for number, row in rows:
        if not "".join(row).strip() or row[token] == DOCSTART:
            ended = ended or not header.numbers_sentences
            if row[token] == DOCSTART:
                file.start_document()
            continue
        for i in above:  # A number that was typed in full-width digits is the same number.
            row[i] = unicodedata.normalize("NFKC", row[i]).strip()
        # A cell may be filled only where its group starts, so a filled one after a blank is new.
        if sentence.tokens and (ended or any(row[i] not in ("", above[i]) for i in above)):
            yield sentence
            sentence = Sentence([])
        above = {i: row[i] for i in above}
        if header.document is not None and row[header.document]:
            file.start_document(row[header.document])
        ended = any("EndOfSentence" in row[i].split("|") for i in others.values())
        if not row[token]:
            raise file.error(number, "the row has no token. Fill it in, or remove the row.")
        if tag is not None and not row[tag]:
            raise file.error(number, f"{excerpt(row[token])} has no tag. Fill it in.")
        value = None if tag is None else _unguard(row[tag])
        file.add(sentence, number, _unguard(row[token]), value)
        for name, i in others.items():
            sentence.columns.setdefault(name, []).append(_unguard(row[i]))
    if sentence.tokens:
        yield sentence


def _has_sentence_rows(header: Header) -> bool:
    """Whether the token cells are mostly lists, or have as many words as another cell has tags."""
    kinds: Counter[bool] = Counter()
    for row in header.sample:
        cell = row[header.token].strip()
        count = len(cell.split())
        tagged = count > 1 and any(len(row[i].split()) == count for i in header.tag_columns)
        plural = count > 1 and header.names[header.token] in ("tokens", "words")
        listed = len(cell) > 2 and bool(_LIST.fullmatch(cell))
        if listed and list(header.names[:2]) == ["sentence", "token"]:  # As we write a token a row.
            listed = len(_STRING.findall(cell)) > 1
        kinds[tagged or plural or listed] += 1
    return kinds[True] >= max(kinds[False], 1)


def _sentence_rows(
    file: InputFile, header: Header, tag: int | None, rows: _Rows
) -> Iterator[Sentence]:
    for number, row in rows:
        if not "".join(row).strip():
            continue
        if header.document is not None and row[header.document]:
            file.start_document(row[header.document])
        tokens = _items(file, number, row[header.token])
        tags = [None] * len(tokens) if tag is None else _tags(file, number, row[tag])
        if len(tags) != len(tokens):
            raise file.error(number, f"{len(tokens)} tokens but {len(tags)} tags.")
        sentence = Sentence([], None if tag is None else [], line=number)
        for token, value in zip(tokens, tags, strict=True):
            file.add(sentence, number, token, value)
        yield sentence


def _tags(file: InputFile, number: int, cell: str) -> list[str]:
    if _NUMBERS.fullmatch(cell) and re.search(r"\d", cell):
        numbers = [n or None for n in re.findall(rf"(-?\d+)|{_NULL}", cell)]
        return file.class_numbers(number, numbers, f"{excerpt(cell)} holds numbers.")
    tags = _items(file, number, cell)
    if "" in tags:
        raise file.error(number, "one of the tags is empty.")
    filled = re.sub(rf"({_STRING.pattern})|{_NULL}", lambda match: match[1] or '""', cell)
    return _items(file, number, filled) if filled != cell and _LIST.fullmatch(filled) else tags


def _items(file: InputFile, number: int, cell: str) -> list[str]:
    """The items of a cell: a list as JSON, Python or NumPy writes it, or else words."""
    if not _LIST.fullmatch(cell):
        return _unguard(cell).split()
    try:
        return [
            json.loads(item) if item[0] == '"' and "\\x" not in item else ast.literal_eval(item)
            for item in _STRING.findall(cell)
        ]
    except (ValueError, SyntaxError) as error:
        raise file.error(number, f"{excerpt(cell)} is not a list of strings.") from error


def guard(cell: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def csv_line(cells: Iterable[object], delimiter: str = ",") -> str:
    """One row. `csv` quotes a carriage return in a cell only if it ends its own lines with one."""
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(cells)
    return line.getvalue().removesuffix("\r\n") + "\n"


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


FORMAT = Format("csv", (".csv",), recognise, read)
