"""Which column of a file without a header holds the tokens, and which the tags."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Container
from typing import NamedTuple

from seqtag.formats.input_file import InputFile
from seqtag.system.errors import NoTags, UserError
from seqtag.text import schemes

Row = tuple[str, ...]
Rows = Counter[Row]  # How often each row occurs. All have one width here.

_NUMBER = re.compile(r"\d+([-:,.]\d+)?|-100")
_MOST_POS_TAGS = 300
_WELL_KNOWN_TAG = re.compile(  # Of the Penn Treebank and Universal Dependencies.
    r"(NN|VB|JJ|RB|PRP|WP)[A-Z$]{0,2}|[WP]?DT|CC|CD|IN|MD|TO|POS|WRB|[.,:]"
    r"|NOUN|PROPN|VERB|AUX|ADJ|ADV|ADP|DET|PRON|NUM|PART|[CS]CONJ|PUNCT"
)


class Layout(NamedTuple):
    """Columns by index.

    Attributes:
        tag: None if there are no tags.
        others: The remaining columns, by name.
        tags: The values that the tag column has.
        spans: Whether those are span tags.
        numbered: Whether each row starts with a number, and not with its token.
        inner: The columns of the entities that are nested in those of `tag`.
    """

    width: int
    token: int
    tag: int | None
    others: dict[str, int]
    tags: Container[str]
    spans: bool
    numbered: bool
    inner: list[int]


def _columns(rows: Rows) -> list[Counter[str]]:
    columns: list[Counter[str]] = [Counter() for _ in next(iter(rows))]
    for row, count in rows.items():
        for column, value in zip(columns, row, strict=True):
            column[value] += count
    return columns


def _mostly(column: Counter[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(count for value, count in column.items() if test(value)) > column.total()


def has_tags(rows: Rows) -> bool:
    """Whether some column could be tags."""
    columns = _columns(rows)
    few_last = len(columns) < 5 and _closed(columns[-1], columns[0]) and rows.total() > 20
    return (
        _mostly(columns[-1], str.isupper) or few_last or any(map(schemes.mostly_span_tags, columns))
    )


def may_be_prose(rows: Rows) -> bool:
    """Whether rows that could end in tags could as well be lines of text of equal length."""
    columns = _columns(rows)
    if {"I"} in map(set, columns):  # The word, for no tag is the same on every line.
        return True
    if any(map(schemes.mostly_span_tags, columns)) or _mostly(
        columns[-1], _WELL_KNOWN_TAG.fullmatch
    ):
        return False
    return len(columns[-1]) in (1, rows.total()) or not has_one_word_a_row(rows)


def has_one_word_a_row(rows: Rows) -> bool:
    """Whether the columns between the word and the last are tags, numbers or the word's lemma."""
    columns = _columns(rows)[:-1]
    word, *others = [
        i for i, column in enumerate(columns) if _mostly(column, lambda v: v != v.upper())
    ] or [0]
    for i in others:
        alike = sum(n for row, n in rows.items() if row[i][:2].lower() == row[word][:2].lower())
        tags = 1 < len(columns[i]) <= len(columns[word]) / 2 and rows.total() > 20
        if not tags and 2 * alike <= rows.total():
            return False
    return True


def infer(file: InputFile, rows: Rows) -> Layout:
    """The layout of `rows`."""
    columns = _columns(rows)
    everything = list(range(len(columns)))
    worded = [i for i in everything if not all(map(_NUMBER.fullmatch, columns[i]))]
    span_columns = [i for i in worded if schemes.mostly_span_tags(columns[i])]
    tag = _chosen(file, len(columns))
    inner: list[int] = []
    if tag is None and len(columns) > 1:
        tag = _guess_tag(file, columns, worded, span_columns)
        if tag and not file.predicted:  # A model may well have found nothing.
            tag = _last_filled(columns, span_columns, tag)
        while tag and tag > 1 and {tag - 1, tag} <= set(span_columns) and _is_nested(rows, tag):
            inner.insert(0, tag)
            tag -= 1
        if tag and not all(schemes.is_span_tag(v) for i in (tag, *inner) for v in columns[i]):
            inner = []
    if tag is None and file.labelled:
        raise NoTags(
            f"{file.name} has tokens but no tags. Each line needs a token and its tag. "
            "If a column of numbers holds the tags, name it with `tag_column`."
        )
    rest = [i for i in everything if i != tag]
    words = [i for i in rest if i in worded and i not in span_columns]
    # A column with one value throughout is a document's name or a placeholder.
    token = ([i for i in words if len(columns[i]) > 1] or words or rest)[0]
    taglike = [
        i
        for i in worded
        if i > token
        and 1 < len(columns[i]) <= min(_MOST_POS_TAGS, len(columns[token]))
        and (i in span_columns or _capitals(columns[i]) or _closed(columns[i], columns[token]))
    ]
    if file.labelled and file.tag_column is None and set(taglike) - {tag, *inner}:
        taken = f"of several tag columns, column {(tag or 0) + 1} is taken"
        file.notes.append(f"{taken}. `tag_column` picks another.")
    pos = next((i for i in taglike if i != tag and i not in span_columns), None)
    others = {"pos" if i == pos else str(i + 1): i for i in rest if i != token}
    tags = () if tag is None else columns[tag]
    numbered = token > 0 and tag != 0 and 0 not in worded
    return Layout(len(columns), token, tag, others, tags, tag in span_columns, numbered, inner)


def _chosen(file: InputFile, width: int) -> int | None:
    choice = file.tag_column
    if choice is None:
        return None
    if width < 2 or not choice.isdecimal() or not 1 <= int(choice) <= width:
        raise UserError(
            f"{file.name} has {width} unnamed column(s), so {choice!r} does not name its "
            "tags. Give `tag_column` a column's number, from 1."
        )
    return int(choice) - 1


def _capitals(column: Counter[str]) -> bool:
    return not any(letter.islower() for value in column for letter in value)


def _closed(column: Counter[str], other: Counter[str]) -> bool:
    return 2 * len(column) <= len(other)


def _is_sparse(column: Counter[str]) -> bool:
    """Whether it is mostly placeholders and has no O, as a further layer of annotation may be."""
    return "O" not in column and _mostly(column, schemes.unknown_markers(column).__contains__)


def _guess_tag(
    file: InputFile, columns: list[Counter[str]], worded: list[int], span_columns: list[int]
) -> int | None:
    if span_columns and len(span_columns) < len(columns):
        return ([i for i in span_columns if not _is_sparse(columns[i])] or span_columns)[-1]
    if len(worded) < 2:
        return None
    first, last = columns[worded[0]], columns[worded[-1]]
    if span_columns:  # Tokens such as "I" or "B-52" in a tiny file: only the clean column counts.
        clean = [i for i in span_columns if schemes.are_span_tags(columns[i])]
        if clean:
            return clean[-1]
    elif (_capitals(last) and not _capitals(first)) or len(worded) > 2:
        return worded[-1]
    elif _closed(first, last) or (_capitals(first) and not _capitals(last)):
        if len(first) <= len(last):
            return worded[0]
        return worded[-1]
    elif len(last) < len(first) and len(last) <= _MOST_POS_TAGS:
        return worded[-1]
    if not file.labelled:
        return worded[-1]
    raise UserError(
        f"{file.name}: cannot tell whether the tags are in column {worded[0] + 1} or "
        f"{worded[-1] + 1}. Say which with `tag_column`."
    )


def _last_filled(columns: list[Counter[str]], span_columns: list[int], last: int) -> int:
    """A file with a column for each depth of nesting may have nothing in the deepest."""
    i = last
    while i > 1 and i - 1 in span_columns and set(columns[i]) == {"O"}:
        i -= 1
    are_chunks = any(tag[2:] in ("NP", "VP", "PP") for tag in columns[i])
    return last if are_chunks or set(columns[i]) == {"O"} else i


def _is_nested(rows: Rows, inner: int) -> bool:
    """Whether a column holds the entities inside those of the column before it.

    Entities inside chunks are not nested, and nor are predictions beside their gold tags.
    """
    outer = [(row[inner - 1], row[inner], n) for row, n in rows.items() if row[inner - 1] != "O"]
    inside = [(a, b, n) for a, b, n in outer if b != "O"]
    covered, nested = (sum(n for _, _, n in part) for part in (outer, inside))
    return (
        nested == sum(n for row, n in rows.items() if row[inner] != "O")
        and 0 < 2 * nested < covered
        and 2 * sum(n for a, b, n in inside if a == b) < nested
        and not any(a[2:] == "NP" for a, _, _ in outer)
    )
