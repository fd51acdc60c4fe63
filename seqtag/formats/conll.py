"""Column files: a token a line, and a blank line between sentences."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import column_roles, sheet_header, treebanks, unchecked
from seqtag.formats.parts.column_roles import Layout, Row, Rows
from seqtag.formats.registry import Fit, Format
from seqtag.system.errors import UserError, excerpt
from seqtag.text import schemes, stacked_tags
from seqtag.text.sentence import Sentence
from seqtag.text.unknown_tags import with_markers
from seqtag.text.wrapping import unbroken

DOCSTART = "-DOCSTART-"
_BLANKS = " \t\r\n\f\v\x1a"  # Other white space, such as a no-break space, can be a token.
_GAP = re.compile(r"[ \t]+")
_METADATA = re.compile(r"# ?[\w.:]+( \w+)? = |# (\w*id|doc|document|sent|sentence):? \S")
_SUSPECT = re.compile(rf"[\s\x1a\ufeff]|{DOCSTART}")  # Most sentences need no closer look.
_LANGUAGE = re.compile(r"([a-z]{2,3}(-[a-z]+)*|simple):(?=.)")


def _split_on_blanks(line: str) -> Row:
    """The fields of a line; none for a blank one."""
    line = line.strip(_BLANKS)
    return tuple(_GAP.split(line)) if line and not line.isspace() else ()


def _split_on_tabs(line: str) -> Row:
    """The fields of a line whose tokens may hold spaces."""
    if "\t" not in line or line.isspace():
        return _split_on_blanks(line)
    fields = tuple(field for part in line.split("\t") if (field := part.strip(_BLANKS)))
    return fields if len(fields) > 1 else _split_on_blanks(line)


def _tabbed(lines: list[str]) -> list[str]:
    return [line for line in lines[:1000] if "\t" in line.strip(_BLANKS)]


def _splitter(head: list[str]) -> Callable[[str], Row]:
    """Tabs separate the columns, unless nearly every line has a space before a tag too."""
    tabbed = _tabbed(head)
    spaced = [row for line in tabbed if len(row := _split_on_blanks(line)) > line.count("\t") + 1]
    if len(spaced) < max(5, 0.9 * len(tabbed)):
        return _split_on_tabs
    rows = Counter(spaced)
    width, count = _usual_width(rows)
    regular = count >= 0.9 * len(spaced)
    if regular and column_roles.has_one_word_a_row(_of_width(rows, width)):
        return _split_on_blanks
    return _split_on_tabs


def _rows(lines: Iterable[str], split: Callable[[str], Row]) -> Rows:
    """The rows to judge the layout by: without those that may be comments."""
    sure: Rows = Counter()
    unsure: Rows = Counter()
    for line, count in Counter(lines).items():
        if (row := split(line)) and not row[0].startswith(DOCSTART):
            (sure if row[0][0] != "#" or _ends_in_tag(line, row) else unsure)[row] += count
    return sure or unsure


def _ends_in_tag(line: str, row: Row) -> bool:
    return schemes.is_span_tag(row[-1]) and _METADATA.match(line) is None


def _usual_width(rows: Rows) -> tuple[int, int]:
    """The commonest width and its count. In a tie it is the short rows that lack something."""
    widths: Counter[int] = Counter()
    for row, count in rows.items():
        widths[len(row)] += count
    return max(widths.items(), key=lambda item: (item[1], item[0]))


def _of_width(rows: Rows, width: int) -> Rows:
    return Counter({row: count for row, count in rows.items() if len(row) == width})


def recognise(file: InputFile) -> Fit:
    """Whether these lines are columns, and not running text."""
    if treebanks.reader_for(file.head) is not None:
        return Fit.SYNTAX
    lines = file.head[:2000]
    rows = _rows(lines, _splitter(lines))
    if not rows:
        return Fit.LIKELY
    width, count = _usual_width(rows)
    usual = _of_width(rows, width)
    regular = count >= max(2, 0.8 * rows.total())
    blank = sum(not line.strip() for line in lines)
    if regular and width == 1 and count > 2 * blank:
        return Fit.LIKELY
    tabbed = 2 * len(_tabbed(lines)) > min(rows.total(), 1000)
    if regular and width > 1 and column_roles.has_tags(usual):
        in_sentences = count > 20 and 1 < blank < count / 2
        sure = file.must_have_tags or in_sentences or (tabbed and not file.is_named_as_prose)
        return Fit.LAYOUT if sure or not column_roles.may_be_prose(usual) else Fit.POSSIBLE
    # A column file with faults should be told its faults, so only prose counts as prose.
    spans = 2 * sum(n for row, n in rows.items() if schemes.is_span_tag(row[-1])) > rows.total()
    columnar = tabbed or (regular and width > 1 and column_roles.has_one_word_a_row(usual))
    most = 4 if file.must_have_tags or columnar else 2
    narrow = 2 * sum(n for row, n in rows.items() if len(row) <= most) > rows.total()
    faulty = file.labelled and (narrow or spans or file.tag_column is not None)
    return Fit.LIKELY if faulty else Fit.NO


def read(file: InputFile) -> Iterator[Sentence]:
    """The sentences of a column file of any dialect."""
    dialect = treebanks.reader_for(file.head)
    return (dialect or _read_columns)(file)


def _read_columns(file: InputFile) -> Iterator[Sentence]:
    # Most lines come many times, and then share their strings.
    split = functools.lru_cache(maxsize=1 << 16)(_splitter(file.head))
    headed = sheet_header.names_columns(split(file.head[0]))
    if headed:
        file.notes.append("the headings on line 1 are skipped")
    rows = _rows(islice(file.head, headed, None), split)
    if not rows:
        return
    width = _usual_width(rows)[0]
    if width == 1 and file.labelled and any(len(row) > 1 for row in rows):
        width = _usual_width(Counter({row: n for row, n in rows.items() if len(row) > 1}))[0]
    rows = _of_width(rows, width)
    layout = column_roles.infer(file, rows)
    prefixed = len(rows) >= 5 and all(_LANGUAGE.match(row[layout.token]) for row in rows)
    if prefixed:
        file.notes.append("every token has a language's code as a prefix, which is removed")
    del rows
    tabbed = 2 * len(_tabbed(file.head)) > min(len(file.head), 1000)
    sentence, comments, note = Sentence([]), 0, ""
    for number, line in islice(file.lines(), headed, None):
        row = split(line)
        if not row or row[0].startswith(DOCSTART):
            if sentence.tokens:
                yield _noted(sentence, note)
                sentence, note = Sentence([]), ""
            if row:
                file.start_document()
        elif row[0][0] == "#" and _is_comment(line, row, layout, tabbed, bool(sentence.tokens)):
            file.heed_comment(line)
            comments, note = comments + 1, line if unchecked.BY in line else note
        elif len(row) != width:
            raise file.error(number, _wrong_width(line, len(row), width))
        else:
            token = _LANGUAGE.sub("", row[layout.token], 1) if prefixed else row[layout.token]
            tag = row[layout.tag] if file.labelled and layout.tag is not None else None
            if tag and layout.inner:
                tag = stacked_tags.stacked([tag, *(row[i] for i in layout.inner)])
            file.add(sentence, number, token, tag)
            for name, i in layout.others.items():
                sentence.columns.setdefault(name, []).append(row[i])
    if sentence.tokens:
        yield _noted(sentence, note)
    if comments:
        file.notes.append(f"{comments} comment line(s) skipped")


def _noted(sentence: Sentence, note: str) -> Sentence:
    if note and sentence.tags:
        sentence.predicted = unchecked.are_in_note(note, enumerate(sentence.tags))
    return sentence


def _is_comment(line: str, row: Row, layout: Layout, tabbed: bool, in_sentence: bool) -> bool:
    """A line that starts with # is a token wherever it can be one."""
    if layout.numbered:
        return True
    if in_sentence:
        return False
    if len(row) != layout.width:
        if layout.spans and _ends_in_tag(line, row) and (len(row) == 2 or row[0] != "#"):
            return False  # A token's row with a fault.
        return line.startswith(("# ", "##")) or len(row) > layout.width > 1
    if layout.spans and layout.tag is not None:
        tag = row[layout.tag]
        return line.startswith("# ") and tag not in layout.tags and not schemes.is_span_tag(tag)
    if "\t" in line:  # No token is named like a comment's key, unless a known tag follows it.
        known = layout.tag is not None and row[layout.tag] in layout.tags
        return not known and " " in row[0] and (_METADATA.match(line) is not None or "=" in line)
    return _METADATA.match(line) is not None or (tabbed and row[0] == "#")


def _wrong_width(line: str, found: int, width: int) -> str:
    advice = (
        "Add the missing tag, or remove the line."
        if found < width
        else "If a token holds a space, separate the columns with tabs."
    )
    return f"{excerpt(line.strip())} has {found} column(s) where the rest have {width}. {advice}"


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes tab-separated columns: the token, its part of speech if known, and its tag.

    Guesses that are meant for a person to correct, as their document's field says, get a comment.
    """
    for sentence in sentences:
        columns = [sentence.tokens, sentence.columns.get("pos"), with_markers(sentence)]
        rows = list(zip(*filter(None, columns), strict=True))
        if _SUSPECT.search("".join(chain.from_iterable(rows))) or "" in sentence.tokens:
            rows = [(unbroken(row[0]), *row[1:]) for row in rows]
            for row in filter(_is_unwritable, rows):
                raise UserError(
                    f"The token {excerpt(row[0])} in the sentence at line {sentence.line} cannot "
                    'stand in a column file. Write it with `format="jsonl"`.'
                )
        fields = sentence.document.fields if sentence.document else {}
        if rows and sentence.predicted and unchecked.BY in fields:
            digest = unchecked.digest(enumerate(row[-1] for row in rows))
            out.write(f"# {unchecked.BY} = {unchecked.PREDICTOR} {digest}\n")
        out.write("\n".join([*map("\t".join, rows), "\n"]))


def _is_unwritable(row: Row) -> bool:
    token = row[0].strip(_BLANKS + "\ufeff")
    lost = not token.strip() or token.startswith(DOCSTART) or (len(row) < 2 and " " in token)
    return lost or any(separator in "".join(row) for separator in "\t\n\r")


def heading(id: str) -> str:
    """The comment with which CoNLL-U starts a document."""
    return f"# newdoc id = {' '.join(id.split())}\n"


FORMAT = Format(
    "conll",
    (".conll",),
    recognise,
    read,
    write,
    heading=heading,
    has_overlaps=False,
    has_unknown=True,
)
