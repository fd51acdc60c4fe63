"""What an annotation tool's offsets count: code points, UTF-16 units, or another spelling's."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

from seqtag.text.alignment import Mark
from seqtag.text.patterns import UnicodePattern

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_INSIDE_A_WORD = UnicodePattern(r"\w\w")  # Unlike that of `re`, this \w takes in accents.
_NEAR = 8  # Characters that a quoted span may have slipped by.


def to_utf16(text: str, offsets: Iterable[int]) -> list[int]:
    """Offsets in code points as UTF-16 units, which is how JavaScript counts."""
    wide = [match.start() for match in _ASTRAL.finditer(text)]
    return [offset + bisect_left(wide, offset) for offset in offsets]


def recounted(text: str, marks: list[Mark], utf16: bool, tally: Counter[str]) -> list[Mark]:
    """`marks` in code points, from a tool whose versions and users count in several ways.

    The way that best fits the quotes, and then the edges of words, is taken. `utf16` says which
    wins a tie. A mark that still misses its quote is moved to it, if that is near.
    """
    wide = (utf16, not utf16) if _ASTRAL.search(text) else (False,)
    readings = [
        ("UTF-16 units" if w else name, _converted(text, marks, w, uncounted))
        for name, uncounted in _uncounted(text, marks).items()
        for w in wide
    ]
    unit, found = max(readings, key=lambda reading: _fit(text, reading[1]))
    tally[f"text(s) whose offsets count {unit}"] += found != marks
    moved = [_moved(text, mark) for mark in found]
    tally["span(s) moved to the words that they quote"] += len(set(moved) - set(found))
    return moved


def _uncounted(text: str, marks: list[Mark]) -> dict[str, set[int]]:
    """The characters that may have come into `text` after it was labelled, in each known way."""
    ways: dict[str, set[int]] = {"code points": set()}
    if "\r\n" in text and any(mark.quote for mark in marks):
        ways["CRLF as one character"] = {match.end() for match in re.finditer("\r(?=\n)", text)}
    if not unicodedata.is_normalized("NFC", text):
        accents = {i for i, character in enumerate(text) if unicodedata.combining(character)}
        ways["a letter and its accent as one"] = accents
    return ways


def _converted(text: str, marks: list[Mark], wide: bool, uncounted: set[int]) -> list[Mark]:
    if not wide and not uncounted:
        return marks
    places = [
        i
        for i, character in enumerate(text + " ")
        if i not in uncounted
        for _ in range(1 + (wide and character > "\uffff"))
    ]
    return [
        mark._replace(start=places[mark.start], end=places[mark.end])
        if 0 <= mark.start <= mark.end < len(places)
        else mark._replace(end=max(mark.end, len(text) + 1))
        for mark in marks
    ]


def fits(text: str, mark: Mark) -> bool:
    """Whether `mark` lies in `text`, and on its quote, whose punctuation a tool may respell."""
    if not 0 <= mark.start <= mark.end <= len(text):
        return False
    return not mark.quote or _letters(mark.quote) == _letters(text[mark.start : mark.end])


def _letters(text: str) -> str:
    return "".join(
        filter(str.isalnum, unicodedata.normalize("NFC", text).replace("\\n", "").lower())
    )


def _fit(text: str, marks: list[Mark]) -> tuple[int, int, int]:
    sound = [mark for mark in marks if fits(text, mark)]
    parts = [text[mark.start : mark.end] for mark in sound]
    quoted = sum(part == mark.quote for part, mark in zip(parts, sound, strict=True))
    cuts = sum(
        i > 0 and _INSIDE_A_WORD.match(text, i - 1) is not None for m in sound for i in m[:2]
    )
    return len(sound), quoted, -cuts - sum(part != part.strip() for part in parts)


def _moved(text: str, mark: Mark) -> Mark:
    if not mark.quote or fits(text, mark):
        return mark
    near = range(max(mark.start - _NEAR, 0), min(mark.start + _NEAR, len(text)) + 1)
    places = [i for i in near if text.startswith(mark.quote, i)]
    if not places:
        return mark
    start = min(places, key=lambda i: abs(i - mark.start))
    return mark._replace(start=start, end=start + len(mark.quote))
