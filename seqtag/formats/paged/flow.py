"""The paragraphs of all pages as one text, in which no sentence is cut by a page's end."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from seqtag.formats.paged.layout import Line, Paragraph
from seqtag.text import wrapping
from seqtag.text.word_boundaries import UNSPACED

_WORD = re.compile(r"\w+(?:-\w+)*")
_HEAD = re.compile(r"(\S*?)([^\W\d_]+)[-‐]$")
_BETWEEN = 30  # The most footnotes, headers and captions between two parts of a paragraph.


def text_of(paragraphs: list[Paragraph]) -> tuple[str, tuple[tuple[int, int], ...]]:
    """The text, with a blank line between paragraphs, and each offset at which its page changes."""
    hyphens = _Hyphens([line.text for each in paragraphs for line in each.lines])
    pieces: list[str] = []
    pages: list[tuple[int, int]] = []
    size, body = 0, _Body(paragraphs)
    for parts in _whole(paragraphs, body):
        placed = [line for part in parts for line in part.lines]
        lines = [line.text for line in placed]
        is_wrapped = parts[0].is_cell or all(map(body.fills, placed[:-1]))
        space = " " if is_wrapped or wrapping.is_prose(lines) else "\n"
        ended = [hyphens.ended(*pair, space) for pair in pairwise(lines)] + [f"{lines[-1]}\n\n"]
        for line, page in zip(ended, (p.page for p in parts for _ in p.lines), strict=True):
            if not pages or pages[-1][1] != page:
                pages.append((size, page))
            pieces.append(line)
            size += len(line)
    return "".join(pieces).removesuffix("\n\n"), tuple(pages)


class _Body:
    """The width and the type of the file's running text, if it has any."""

    def __init__(self, paragraphs: list[Paragraph]) -> None:
        prose = (p for p in paragraphs if wrapping.is_prose([line.text for line in p.lines]))
        full = [line for each in prose if each.lines[2:] for line in each.lines[:-1]]
        self._width = sorted(line.width for line in full)[len(full) // 4] if full else math.inf
        self._height = median(line.height for line in full) if full else 0

    def fills(self, line: Line) -> bool:
        """Whether this may be a full line of it, and is no heading, cell or line of an address."""
        return line.width > 0.7 * self._width and line.height < 1.15 * self._height


def _whole(paragraphs: list[Paragraph], body: _Body) -> Iterator[list[Paragraph]]:
    """Each paragraph with the rest of it. Footnotes and headers that came between follow it."""
    places = Counter(place for place, _ in {(_place(each), each.page) for each in paragraphs})
    running = {
        i
        for i, each in enumerate(paragraphs)
        if each.is_alone and len(each.lines) <= 2 and places[_place(each)] > 1
    }
    taken: set[int] = set()
    for first in range(len(paragraphs)):
        if first in taken:
            continue
        chain = [first]
        while first not in running and _is_unfinished(paragraphs[chain[-1]], body):
            if (rest := _rest(paragraphs, chain[-1], running, taken)) is None:
                break
            chain.append(rest)
            taken.add(rest)
        yield [paragraphs[i] for i in chain]


def _place(paragraph: Paragraph) -> tuple[str, int]:
    """What a running header has in common on every page."""
    return re.sub(r"\d+", "", paragraph.lines[0].text), round(paragraph.lines[0].y)


def _is_unfinished(paragraph: Paragraph, body: _Body) -> bool:
    last = paragraph.lines[-1]
    return paragraph.is_full and body.fills(last) and not wrapping.ends_sentence(last.text)


def _rest(paragraphs: list[Paragraph], i: int, running: set[int], taken: set[int]) -> int | None:
    """The paragraph that goes on with an unfinished one, in the next column or on the next page."""
    own, last = paragraphs[i], paragraphs[i].lines[-1]
    for j, other in enumerate(paragraphs[i + 1 : i + _BETWEEN], i + 1):
        first = other.lines[0]
        if other.page > own.page + 1:
            break
        is_alike = math.isclose(first.height, last.height, rel_tol=0.08)
        is_label = other.is_alone and not other.lines[1:] and not wrapping.is_prose([first.text])
        if j in running or j in taken or (is_label and not (is_alike and first.text[0].islower())):
            continue
        if is_alike:
            is_beside = first.left > last.right and first.y > last.y + last.height
            return j if other.page > own.page or is_beside else None
        if first.height > last.height:
            break
    return None


class _Hyphens:
    """Whether a hyphen at a line's end belongs to its word, by how the file spells elsewhere."""

    def __init__(self, lines: list[str]) -> None:
        self._words = Counter(word for line in lines for word in _WORD.findall(line.lower()))
        broken = [halves for pair in pairwise(lines) if (halves := self._halves(*pair))]
        self._words.subtract(half.lower() for halves in broken for half in halves)
        known = [self._is_one_word(*halves) for halves in broken]
        self._breaks_words = known.count(True) >= known.count(False)

    def ended(self, line: str, after: str, space: str) -> str:
        """`line` with what joins it to the next."""
        if line.endswith("\xad"):
            return line[:-1]
        if halves := self._halves(line, after):
            known = self._is_one_word(*halves)
            return line[:-1] if (self._breaks_words if known is None else known) else line
        is_suspended = re.match(wrapping.CONJUNCTION, after)
        if re.search(r"\w[-‐/–]$", line[-2:]) and not is_suspended:
            return line
        return line if UNSPACED.match(line[-1]) and UNSPACED.match(after) else line + space

    def _halves(self, line: str, after: str) -> tuple[str, str] | None:
        """The letters on each side of a hyphen that a typesetter may have added."""
        if not line.endswith(("-", "‐")) or not wrapping.WORD_BREAK.search(f"{line[-3:]}\n{after}"):
            return None
        head, tail = _HEAD.match(line.split()[-1][-100:]), re.match(r"[^\W\d_]+", after)
        if not head or not tail or re.search("[@/]", head[1] + after.split()[0]):
            return None
        return (head[2], tail[0]) if tail[0].islower() or head[2].isupper() else None

    def _is_one_word(self, head: str, tail: str) -> bool | None:
        head, tail = head.lower(), tail.lower()
        closed, hyphenated = self._words[head + tail], self._words[f"{head}-{tail}"]
        if closed != hyphenated:
            return closed > hyphenated
        are_words = all(len(half) > 2 and self._words[half] > 0 for half in (head, tail))
        return False if are_words else None
