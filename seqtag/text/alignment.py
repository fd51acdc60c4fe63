"""From spans by character offset, as annotation tools keep them, to tagged tokens."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from seqtag.text import schemes
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence
from seqtag.text.word_boundaries import Offsets


class Mark(NamedTuple):
    """Characters `start` to `end` (exclusive) are one `label`. A file may `quote` them too."""

    start: int
    end: int
    label: str
    quote: str | None = None


def offsets_of(tokens: Iterable[str], text: str) -> Offsets | None:
    """Where each token is in `text`, if the tokens spell all of it."""
    offsets, position = [], 0
    for token in tokens:
        start = text.find(token, position)
        if start < 0 or text[position:start].strip():
            return None
        position = start + len(token)
        offsets.append((start, position))
    return None if text[position:].strip() else offsets


def tagged(
    document: Document,
    tokens: Offsets,
    sentence_starts: Iterable[int],
    marks: Iterable[Mark],
    tally: Counter[str],
) -> list[Sentence]:
    """The sentences of `document`, with `marks` as IOB2 tags. All offsets count code points.

    The marks win: a token is cut where one starts or ends, and no sentence ends inside one.
    `tally` counts those changes, and the marks that tags cannot hold.
    """
    text = document.text
    kept = _apart(_trimmed(text, marks, tally), len(text), tally)
    tokens = _cut(text, tokens, sorted({edge for mark in kept for edge in mark[:2]}), tally)
    starts = [start for start, _ in tokens]
    spans = [
        schemes.Span(mark.label, bisect_left(starts, mark.start), bisect_left(starts, mark.end))
        for mark in kept
    ]
    tags = schemes.encode(spans, len(tokens))
    firsts = {bisect_left(starts, start) for start in sentence_starts} - {len(tokens)}
    inside = {first for first in firsts if tags[first].startswith("I-")}
    tally["pair(s) of sentences joined, as a span crosses them"] += len(inside)
    sentences = []
    for first, end in pairwise(sorted(firsts - inside | {0, len(tokens)})):
        start, stop = tokens[first][0], tokens[end - 1][1]
        sentence = Sentence([text[a:b] for a, b in tokens[first:end]], tags[first:end])
        sentence.text, sentence.text_start = text[start:stop], document.text_start + start
        sentence.offsets = [(a - start, b - start) for a, b in tokens[first:end]]
        sentence.document = document
        sentences.append(sentence)
    return sentences


def _stripped(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def _trimmed(text: str, marks: Iterable[Mark], tally: Counter[str]) -> list[Mark]:
    trimmed = [Mark(*_stripped(text, mark.start, mark.end), mark.label) for mark in marks]
    filled = [mark for mark in trimmed if mark.start < mark.end]
    tally["span(s) of white space alone left out"] += len(trimmed) - len(filled)
    return list(dict.fromkeys(filled))


def _apart(marks: list[Mark], length: int, tally: Counter[str]) -> list[Mark]:
    """Of marks that overlap, the longest is kept, and then the first that was given."""
    taken, kept = bytearray(length), []
    for mark in sorted(marks, key=lambda mark: mark.start - mark.end):
        if taken.find(1, mark.start, mark.end) < 0:
            taken[mark.start : mark.end] = b"\1" * (mark.end - mark.start)
            kept.append(mark)
    tally["span(s) left out, as each overlaps one that is no shorter"] += len(marks) - len(kept)
    return sorted(kept)


def _cut(text: str, tokens: Offsets, edges: Sequence[int], tally: Counter[str]) -> Offsets:
    pieces = []
    for start, end in tokens:
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        tally["token(s) cut where a span starts or ends"] += bool(inner)
        pieces += [_stripped(text, *piece) for piece in pairwise([start, *inner, end])]
    return [(start, end) for start, end in pieces if start < end]
