"""A sheet's header row: where it is, what separates its cells, and what each column is for."""

from __future__ import annotations

import csv
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from seqtag.formats.input_file import InputFile
from seqtag.system.errors import NoTags
from seqtag.text import schemes

_TOKEN = re.compile(r"(token|word|form|text)s?")
_TAG = re.compile(r"(ner|bio|iob2?|entity|chunk|gold)?(tag|label)s?|ner|bio|iob2?|entity|chunk")
_POS = re.compile(r"[ux]?pos(tags?)?")
_SENTENCE = re.compile(r"(sentence|sent)(id|idx|no|nr|num|number|index)?")
_DOCUMENT = re.compile(r"(doc|document|file|article)(id|idx|no|nr|num|number|index|name)?")
_QUOTED = re.compile(r'"(?:[^"]|"")+"')
_SAMPLE = 200  # Lines under a header that it is judged by.


def split(lines: Iterable[str], delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, after the number of lines that it takes."""
    if delimiter == "\t":  # Tab-separated files often hold a bare " as a token.
        for line in lines:
            cells = line.rstrip("\r\n").split("\t")
            yield 1, [c[1:-1].replace('""', '"') if _QUOTED.fullmatch(c) else c for c in cells]
        return
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    before = 0
    for row in reader:
        yield reader.line_num - before, row
        before = reader.line_num


def _name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def names_columns(cells: Sequence[str]) -> bool:
    """Whether `cells` are the usual headings of tokens and their tags, and nothing else."""
    tags = [name for name in map(_name, cells) if not _TOKEN.fullmatch(name)]
    named = all(_TAG.fullmatch(name) or _POS.fullmatch(name) for name in tags)
    return named and 0 < len(tags) == len(cells) - 1


@dataclass
class Header:
    """A row that may be the header.

    Attributes:
        line: Its line's number.
        headings: Its cells, as they are written.
        below: The lines after it.
        is_spaced: Whether a space follows its commas, as in prose.
    """

    line: int
    delimiter: str
    headings: list[str]
    below: list[str]
    is_spaced: bool

    @functools.cached_property
    def names(self) -> list[str]:
        """The headings in lower case, without their punctuation."""
        return [_name(cell) for cell in self.headings]

    def _named(self, *patterns: re.Pattern[str]) -> list[int]:
        return [i for i, name in enumerate(self.names) if any(p.fullmatch(name) for p in patterns)]

    @functools.cached_property
    def _rows(self) -> list[list[str]]:
        rows = split((line[:10_000] for line in self.below), self.delimiter, strict=False)
        try:
            return [r for _, r in rows if "".join(r).strip() and not r[0].startswith("# ")]
        except csv.Error:
            return []

    @functools.cached_property
    def sample(self) -> list[list[str]]:
        """The first rows that have a cell for each heading."""
        return [row for row in self._rows if len(row) >= len(self.names)]

    @functools.cached_property
    def token(self) -> int:
        """The column of the tokens."""
        return min(self._named(_TOKEN), key=lambda i: self.names[i].startswith("text"))

    @functools.cached_property
    def tag_columns(self) -> list[int]:
        """The columns that are named as tags, or else that hold spans. The last is the default."""
        if named := self._named(_TAG):
            return self._named(_POS) + named
        spans = [
            i
            for i, heading in enumerate(self.headings)
            if i != self.token
            and not re.fullmatch(r"O|[BIES]-.+", heading.strip())  # Then it is a token's row.
            and schemes.mostly_span_tags(Counter(row[i].strip() for row in self.sample))
        ]
        # Further columns of spans refine the first.
        return [i for i in self._named(_POS) if i not in spans] + spans[::-1]

    @functools.cached_property
    def groups(self) -> list[int]:
        """The columns that say which sentence and document a row is in."""
        return self._named(_SENTENCE)[:1] + self._named(_DOCUMENT)[:1]

    @functools.cached_property
    def document(self) -> int | None:
        """The column that says which document a row is in."""
        return next(iter(self._named(_DOCUMENT)), None)

    @functools.cached_property
    def numbers_sentences(self) -> bool:
        """Whether there is a sentence column."""
        return bool(self._named(_SENTENCE))

    def tag_column(self, file: InputFile) -> int:
        """The column of the tags that `file` asks for."""
        choice = file.tag_column
        if choice is None and self.tag_columns:
            if len(self.tag_columns) > 1:
                taken = f"of several tag columns, {self.names[self.tag_columns[-1]]} is taken"
                file.notes.append(f"{taken}. `tag_column` picks another.")
            return self.tag_columns[-1]
        if choice and choice.isdecimal() and 1 <= int(choice) <= len(self.names):
            return int(choice) - 1
        if choice and _name(choice) in self.names:
            return self.names.index(_name(choice))
        problem = f"no tag column among {', '.join(self.names)}. Name one with `tag_column`."
        raise NoTags(str(file.error(self.line, problem)))

    def other_columns(self, tag: int | None) -> dict[str, int]:
        """The columns to keep beside the tokens and `tag`, by name."""
        pos = next((i for i in self._named(_POS) if i != tag), None)
        used = (self.token, tag, *self._named(_SENTENCE)[:1])
        named = {"pos" if i == pos else name: i for i, name in enumerate(self.names) if name}
        return {name: i for name, i in named.items() if i not in used}

    def is_repeated_in(self, row: list[str]) -> bool:
        """Whether `row` is this header again, as where files were joined."""
        if len(row) == 1 or _name(row[self.token]) != self.names[self.token]:
            return False
        return [*map(_name, row)] == self.names

    def is_sure(self) -> bool:
        """Whether this heads a table, and is not a sentence that lists such words as its names."""
        if not self._named(_TOKEN) or not (self.tag_columns or self.numbers_sentences):
            return False
        if re.search(r"[a-z][.!?]\s*$", self.headings[-1]) and " " in self.headings[0].strip():
            return False
        tags = Counter(row[i].strip() for row in self.sample for i in self.tag_columns[-1:])
        if self.is_spaced and not (self.numbers_sentences or schemes.mostly_span_tags(tags)):
            return False
        known = self._named(_TOKEN, _TAG, _POS, _SENTENCE, _DOCUMENT)
        if all(name in ("", "id") or i in known for i, name in enumerate(self.names)):
            return True
        wide = sum(len(row) > max(known) for row in self._rows)
        return wide > 0 and 2 * wide >= len(self._rows)

    def is_possible(self) -> bool:
        """Whether this can head a file that is known to be a sheet."""
        return bool(self._named(_TOKEN)) and (len(self.names) > 1 or self.line == 1)


def find(head: list[str], lenient: bool = False) -> Header | None:
    """The header row, which may have a title above it. `lenient` asks only for a token column."""
    candidates = []
    for number, line in enumerate(head[:10], 1):
        if not re.match(r'\s*([\[{]\s*["{]|# ?[\w.]+ = )', line):  # JSON, or a comment.
            below = list(islice(head, number, number + _SAMPLE))
            for delimiter in ",;\t|":
                _, cells = next(
                    split(line[:2000].splitlines()[:1], delimiter, strict=False), (0, [])
                )
                candidates.append(Header(number, delimiter, cells, below, ", " in line))
        if sum(bool(cell.strip()) for cell in line.split("\t")) > 1:
            break  # A row of a column file, and no title.
    sure = next((header for header in candidates if header.is_sure()), None)
    if sure is not None or not lenient:
        return sure
    possible = [header for header in candidates if header.is_possible()]
    return max(possible, key=lambda header: len(header.names) > 1, default=None)
