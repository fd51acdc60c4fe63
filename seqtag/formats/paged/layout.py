"""A page's words as lines, and its lines as paragraphs in reading order.

Distances are judged against the height of the type. The order in which a file draws its text is
nearly always its author's, so that order stays unless it runs across columns or at random.
"""

from __future__ import annotations

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median_high, median_low
from typing import NamedTuple

from seqtag.text import wrapping
from seqtag.text.word_boundaries import UNSPACED

_CELL_GAP = 2.5  # Words that are this many heights apart are never in one line.
_PROSE = 15  # A line of a column has at least this many characters.
_NEAR = 3  # How many lines above and below show where the margin is.


class Word(NamedTuple):
    """A word's box, in which `y` grows upwards.

    Attributes:
        may_start: Whether it may start a line.
        is_placed: Whether no space was typed before it, on a page that has typed spaces.
    """

    text: str
    left: float
    right: float
    y: float
    height: float
    may_start: bool
    is_placed: bool


class Line(NamedTuple):
    """Words side by side. `first` is the width of the first."""

    text: str
    left: float
    right: float
    y: float
    height: float
    first: float = 0.0

    @property
    def width(self) -> float:
        """From its left to its right."""
        return self.right - self.left


@dataclass
class Paragraph:
    """Lines of one `page` that run on.

    Attributes:
        is_full: Whether its last line may run on too.
        is_alone: Whether it is among a few lines with space around them, as a header is.
        is_cell: Whether it is among a few lines with others beside them, as in a table.
    """

    lines: list[Line]
    page: int
    is_full: bool = False
    is_alone: bool = True
    is_cell: bool = False


def lines(words: Iterable[Word]) -> list[Line]:
    """The words as lines. Each cell of a row is one."""
    rows: list[list[Word]] = []
    for word in words:
        if not rows or (word.may_start and not _level(rows[-1][-1], word)):
            rows.append([])
        rows[-1].append(word)
    return [line for row in rows for line in _cells(row)]


def _level(a: Word, b: Word) -> bool:
    return abs(a.y - b.y) < 0.6 * max(a.height, b.height)


def _cells(row: list[Word]) -> Iterator[Line]:
    """A justified line has wide spaces too, but they are all alike."""
    height = median_high(word.height for word in row)
    gaps = [max(b.left - a.right, a.left - b.right) for a, b in pairwise(row)]
    widest = min(_CELL_GAP * height, max(0.8 * height, 2.5 * median_low(gaps or [0])))
    if gaps and gaps[0] < 4 * height and wrapping.ITEM.fullmatch(f"{row[0].text} "):
        gaps[0] = 0  # A bullet stays with its item.
    cuts = (
        i for i, gap in enumerate(gaps, 1) if gap > (height / 3 if row[i].is_placed else widest)
    )
    for start, end in pairwise([0, *cuts, len(row)]):
        texts, lefts, rights, ys, *_ = zip(*row[start:end], strict=True)
        first = height if UNSPACED.match(texts[0]) else rights[0] - lefts[0]
        yield Line(" ".join(texts), min(lefts), max(rights), median_low(ys), height, first)


def paragraphs(drawn: list[Line], page: int) -> list[Paragraph]:
    """The paragraphs of a page's lines, which are given in the order they were drawn."""
    stacks: list[list[Line]] = []
    for line in _in_reading_order(drawn):
        if not stacks or not _is_under(stacks[-1][-1], line):
            stacks.append([])
        stacks[-1].append(line)
    found: list[Paragraph] = []
    for i, stack in enumerate(stacks):
        beside = [*stacks[max(i - 1, 0) : i], *stacks[i + 1 : i + 2]]
        is_cell = len(stack) <= _NEAR and any(_share_a_row(stack, other) for other in beside)
        found += [replace(each, is_cell=is_cell) for each in _split(stack, page)]
    return found


def _share_a_row(a: list[Line], b: list[Line]) -> bool:
    return a[-1].y < b[0].y + b[0].height and b[-1].y < a[0].y + a[0].height


def _in_reading_order(drawn: list[Line]) -> list[Line]:
    upwards = sum(b.y > a.y + a.height / 2 and b.left < a.right for a, b in pairwise(drawn))
    if upwards > max(len(drawn) / 5, 2):
        drawn = sorted(drawn, key=lambda line: (-round(line.y), line.left))
    gutters = _gutters(drawn)
    if not gutters:
        return drawn

    def spans(line: Line) -> bool:
        return any(line.left < x < line.right for x in gutters)

    def column(line: Line) -> int:
        return sum(line.left >= x for x in gutters)

    return [line for _, band in groupby(drawn, spans) for line in sorted(band, key=column)]


def _gutters(drawn: list[Line]) -> list[float]:
    """Where columns start that were drawn a row at a time. Unlike a table's cells, they run on."""
    starts: Counter[int] = Counter()
    running: Counter[int] = Counter()
    for a, b in pairwise(drawn):
        is_beside = a.right < b.left and abs(a.y - b.y) < 1.5 * a.height
        if is_beside and min(len(a.text), len(b.text)) >= _PROSE:
            starts[round(b.left)] += 1
            running[round(b.left)] += all(
                each.text[0].isalpha() and not each.text[0].isupper() for each in (a, b)
            )
    return [x - 2 for x, count in starts.items() if count >= 3 and 6 * running[x] >= count]


def _is_under(above: Line, line: Line) -> bool:
    overlaps = above.left < line.right and line.left < above.right
    alike = math.isclose(above.height, line.height, rel_tol=0.25)
    return overlaps and alike and above.y - line.y > 0.5 * line.height


def _split(stack: list[Line], page: int) -> Iterator[Paragraph]:
    """A paragraph ends at a line with room to spare, or before a gap, an indent or an item."""
    steps, start = [a.y - b.y for a, b in pairwise(stack)], 0
    spaces = [i for i, step in enumerate(steps, 1) if step > 2 * stack[i].height]
    alone = [b - a <= _NEAR for a, b in pairwise([0, *spaces, len(stack)]) for _ in range(a, b)]
    outer = _margins(stack)
    for i, line in enumerate(stack):
        room = _room(line, stack[max(i - _NEAR, 0) : i + _NEAR + 1], outer)
        if i == len(steps) or steps[i] > 3 * line.height:
            yield Paragraph(stack[start : i + 1], page, room < 8 * line.height, alone[i])
            start = i + 1
            continue
        after = stack[i + 1]
        is_apart = steps[i] > 1.2 * min(steps[max(i - 1, 0) : i + 2])
        is_full = room < after.first + 0.5 * line.height
        runs_on = after.text[0].islower() and room < 6 * line.height
        is_item = wrapping.ITEM.match(after.text) and (
            after.text[0] == "•" or line.text[-1] in ".:;" or wrapping.ITEM.match(line.text)
        )
        is_indented = after.left > line.left + 0.7 * line.height and line.text[-1] in ".!?"
        if is_apart or is_item or is_indented or not (is_full or runs_on):
            yield Paragraph(stack[start : i + 1], page, is_full and is_apart, alone[i])
            start = i + 1


def _margins(near: Sequence[Line]) -> tuple[float, float]:
    return min(line.left for line in near), max(line.right for line in near)


def _room(line: Line, near: Sequence[Line], outer: tuple[float, float]) -> float:
    """How far the line stops short of its margin.

    Lines of one width around it set that, as in a quotation or in a column under a wide title.
    """
    alike = [each for each in near if each.width < 1.3 * line.width]
    is_block = sum(each.width > 0.8 * line.width for each in alike) > 2
    is_prose = any(each.text[0].islower() or UNSPACED.match(each.text) for each in alike)
    left, right = _margins(alike) if is_block and is_prose else outer
    is_leftward = any(unicodedata.bidirectional(c) in ("R", "AL") for c in line.text[:3])
    return line.left - left if is_leftward else right - line.right
