"""Which column of a file without a header holds the tokens, and which the tags."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from seqtag.formats.source import Source
from seqtag.system.errors import NoTags, UserError
from seqtag.text import schemes

_NUMBER = re.compile(r"\d+([-:,.]\d+)?")
_MOST_POS_TAGS = 300


class Layout(NamedTuple):
    """Columns by index. `tag` is None if there are no tags; `others` names the remaining ones."""

    token: int
    tag: int | None
    others: dict[str, int]
    spans: bool = False


def infer(source: Source, rows: Sequence[Sequence[str]]) -> Layout:
    """The layout of `rows`, which have equal widths."""
    columns = [Counter(row[i] for row in rows) for i in range(len(rows[0]))]
    everything = list(range(len(columns)))
    worded = [i for i in everything if not all(map(_NUMBER.fullmatch, columns[i]))]
    span_columns = [i for i in worded if schemes.mostly_span_tags(columns[i])]
    tag = _chosen(source, len(columns))
    if tag is None and len(columns) > 1:
        tag = _guess_tag(source, columns, worded, span_columns)
    if tag is None and source.labelled:
        raise NoTags(
            f"{source.name} has tokens but no tags. Each line needs a token and its tag; "
            "if a column of numbers holds the tags, name it with --tag_column."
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
    if source.labelled and source.tag_column is None and set(taglike) - {tag}:
        source.notes.append(
            f"of several tag columns, column {(tag or 0) + 1} is taken; --tag_column picks another"
        )
    pos = next((i for i in taglike if i != tag and i not in span_columns), None)
    others = {"pos" if i == pos else str(i + 1): i for i in rest if i != token}
    return Layout(token, tag, others, tag in span_columns)


def _chosen(source: Source, width: int) -> int | None:
    choice = source.tag_column
    if choice is None:
        return None
    if width < 2 or not choice.isdecimal() or not 1 <= int(choice) <= width:
        raise UserError(
            f"{source.name} has {width} unnamed column(s), so --tag_column={choice} does not "
            "name its tags. Give a column's number, from 1."
        )
    return int(choice) - 1


def _capitals(column: Counter[str]) -> bool:
    return not any(letter.islower() for value in column for letter in value)


def _closed(column: Counter[str], other: Counter[str]) -> bool:
    return 2 * len(column) <= len(other)


def _guess_tag(
    source: Source, columns: list[Counter[str]], worded: list[int], span_columns: list[int]
) -> int | None:
    if span_columns and len(span_columns) < len(columns):
        return span_columns[-1]
    if len(worded) < 2:
        return None
    first, last = columns[worded[0]], columns[worded[-1]]
    if span_columns:  # Tokens such as "I" or "B-52" in a tiny file: only the clean column counts.
        clean = [i for i in span_columns if schemes.are_span_tags(columns[i])]
        if len(clean) == 1:
            return clean[0]
    elif (_capitals(last) and not _capitals(first)) or len(worded) > 2:
        return worded[-1]
    elif _closed(first, last) or (_capitals(first) and not _capitals(last)):
        if len(first) <= len(last):
            return worded[0]
        return worded[-1]
    elif len(last) < len(first) and len(last) <= _MOST_POS_TAGS:
        return worded[-1]
    if not source.labelled:
        return worded[-1]
    raise UserError(
        f"{source.name}: cannot tell whether the tags are in column {worded[0] + 1} or "
        f"{worded[-1] + 1}. Say which with --tag_column."
    )
