"""What an annotation tool's offsets count: code points, UTF-16 units, or another spelling's."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from seqtag.text.document import Document
from seqtag.text.patterns import UnicodePattern

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_INSIDE_A_WORD = UnicodePattern(r"\w\w")  # Unlike that of `re`, this \w takes in accents.
_LAST_LETTER = UnicodePattern(r"(?<=\w)[\p{Ll}\p{Lu}\d](?!\w)")
_NEAR = 8  # Characters that a quoted span may have slipped by.


class StatedSpan(NamedTuple):
    """A span as a file states it, before its offsets are checked. It may `quote` its words."""

    start: int
    end: int
    label: str
    quote: str | None = None


def to_utf16(text: str, offsets: Iterable[int]) -> list[int]:
    """Offsets in code points as UTF-16 units, which is how JavaScript counts."""
    wide = [match.start() for match in _ASTRAL.finditer(text)]
    return [offset + bisect_left(wide, offset) for offset in offsets]


def recounted(
    text: str, spans: list[StatedSpan], utf16: bool, tally: Counter[str]
) -> list[StatedSpan]:
    """`spans` in code points, from a tool whose versions and users count in several ways.

    The way that best fits the quotes, and then the edges of words, is taken. `utf16` says which
    wins a tie. A span that still misses its quote is moved to it, if that is near.
    """
    wide = (utf16, not utf16) if _ASTRAL.search(text) else (False,)
    readings = [
        ("UTF-16 units" if w else name, _converted(text, spans, w, uncounted))
        for name, uncounted in _uncounted(text, spans).items()
        for w in wide
    ]
    unit, found = max(readings, key=lambda reading: _fit(text, reading[1]))
    tally[f"text(s) whose offsets count {unit}"] += found != spans
    moved = [_moved(text, span) for span in found]
    tally["span(s) moved to the words that they quote"] += len(set(moved) - set(found))
    return moved


def _uncounted(text: str, spans: list[StatedSpan]) -> dict[str, set[int]]:
    """The characters that may have come into `text` after it was labelled, in each known way."""
    ways: dict[str, set[int]] = {"code points": set()}
    if "\r\n" in text and any(span.quote for span in spans):
        ways["CRLF as one character"] = {match.end() for match in re.finditer("\r(?=\n)", text)}
    if not unicodedata.is_normalized("NFC", text):
        accents = {i for i, character in enumerate(text) if unicodedata.combining(character)}
        ways["a letter and its accent as one"] = accents
    return ways


def _converted(
    text: str, spans: list[StatedSpan], wide: bool, uncounted: set[int]
) -> list[StatedSpan]:
    if not wide and not uncounted:
        return spans
    places = [
        i
        for i, character in enumerate(text + " ")
        if i not in uncounted
        for _ in range(1 + (wide and character > "\uffff"))
    ]
    return [
        span._replace(start=places[span.start], end=places[span.end])
        if 0 <= span.start <= span.end < len(places)
        else span._replace(end=max(span.end, len(text) + 1))
        for span in spans
    ]


def fits(text: str, span: StatedSpan) -> bool:
    """Whether `span` lies in `text`, and on its quote, whose punctuation a tool may respell."""
    if not 0 <= span.start <= span.end <= len(text):
        return False
    return not span.quote or _letters(span.quote) == _letters(text[span.start : span.end])


def have_inclusive_ends(documents: Iterable[Document]) -> bool:
    """Whether nearly all entities lack their word's last letter, which is not one same ending."""
    lacking = Counter(
        (match := _LAST_LETTER.match(document.text, entity.span.end)) and match[0]
        for document in documents
        for entity in document.entities
    )
    whole = lacking.pop(None, 0)
    return len(lacking) > 1 and lacking.total() >= max(3, 4 * whole)


def _letters(text: str) -> str:
    return "".join(
        filter(str.isalnum, unicodedata.normalize("NFC", text).replace("\\n", "").lower())
    )


def _fit(text: str, spans: list[StatedSpan]) -> tuple[int, int, int]:
    sound = [span for span in spans if fits(text, span)]
    parts = [text[span.start : span.end] for span in sound]
    quoted = sum(part == span.quote for part, span in zip(parts, sound, strict=True))
    cuts = sum(
        i > 0 and _INSIDE_A_WORD.match(text, i - 1) is not None for m in sound for i in m[:2]
    )
    return len(sound), quoted, -cuts - sum(part != part.strip() for part in parts)


def _moved(text: str, span: StatedSpan) -> StatedSpan:
    if not span.quote or fits(text, span):
        return span
    near = range(max(span.start - _NEAR, 0), min(span.start + _NEAR, len(text)) + 1)
    places = [i for i in near if text.startswith(span.quote, i)]
    if not places:
        return span
    start = min(places, key=lambda i: abs(i - span.start))
    return span._replace(start=start, end=start + len(span.quote))
