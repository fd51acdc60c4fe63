"""Finding listed names among tokens or in a text. The time hardly grows with the list."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from seqtag.text.document import Document
from seqtag.text.patterns import UnicodePattern
from seqtag.text.schemes import Span
from seqtag.text.sentence import Offsets, with_text
from seqtag.text.spelling import comparable
from seqtag.text.word_boundaries import UNSPACED_SCRIPTS

# A word goes on over invisible marks, and over a hyphen at a line's end.
_JOINT = r"[^\P{Cf}\u200b]+|[-‐\xad][ \t]*(?:\r\n?|\n)[ \t]*(?=\p{Ll})"
_BLANK_LINE = re.compile(r"\n\s*\n")


def word_pattern(digits_apart: bool = False) -> UnicodePattern:
    """Matches a word, a mark, or a character of a script that is written without spaces."""
    digits = r"\d" if digits_apart else ""
    letter = rf"[^\W_{digits}\u200c\u200d{UNSPACED_SCRIPTS}]"
    return UnicodePattern(rf"{letter}+(?:(?:{_JOINT}){letter}+)*|\d+|[^\s\p{{Cf}}]\p{{M}}*")


WORDS = word_pattern()


class Listed(NamedTuple):
    """A name as it is listed, and its label."""

    name: str
    label: str


class Match(NamedTuple):
    """The pieces from `start` to `end`, and the `entries` that have their letters."""

    start: int
    end: int
    entries: list[Listed]


def letters(text: str) -> str:
    """What a name is looked up by: its `comparable` spelling, in lower case and with no spaces."""
    return "".join(comparable(text).split()).casefold()


def words(text: str) -> list[str]:
    """The words and marks of a text, in their `comparable` spelling."""
    return list(map(comparable, WORDS.findall(text)))


def is_mention(name: str, found: str) -> bool:
    """Whether `found`, which has the letters of `name`, means it.

    Case does not matter, except where it tells one word from another: Will, and US.

    >>> [is_mention("Will", found) for found in ("WILL", "will", "Wi ll")]
    [True, False, False]
    """
    if name == found:
        return True
    listed, own = words(name), words(found)
    if [word.casefold() for word in listed] != [word.casefold() for word in own]:
        return False
    if len(listed) > 1 or listed == own or listed[0].islower():
        return True
    return not own[0].islower() and not (listed[0].isupper() and len(listed[0]) <= 3)


def token_places(document: Document) -> Offsets:
    """Where each token of a document that has been split is in its text."""
    return [
        (start + shift, end + shift)
        for sentence in map(with_text, document.tokenised)
        for shift in [sentence.text_start - document.text_start]
        for start, end in sentence.offsets or ()
    ]


class NameIndex:
    """Names with their labels, looked up by their `letters`, however the text is cut."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._entries: dict[str, list[Listed]] = {}
        for name, label in dict.fromkeys(entries):
            self._entries.setdefault(letters(name), []).append(Listed(name, label))
        self._entries.pop("", None)
        self._keys = sorted(self._entries)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def matches(self, pieces: Sequence[str]) -> Iterator[Match]:
        """Every run of `pieces` that spells a name, from left to right and the longest first."""
        keys, last = self._keys, len(self._keys) - 1
        spelt = {piece: letters(piece) for piece in set(pieces)}

        def opens_a_name(text: str) -> bool:
            return keys[bisect_left(keys, text, hi=last)].startswith(text)

        opening = {piece for piece, key in spelt.items() if key and keys and opens_a_name(key)}
        for start in (i for i, piece in enumerate(pieces) if piece in opening):
            text, found = "", []
            for end in range(start, len(pieces)):
                text += spelt[pieces[end]]
                if not opens_a_name(text):
                    break
                if spelt[pieces[end]] and text in self._entries:
                    found.append(Match(start, end + 1, self._entries[text]))
            yield from reversed(found)

    def spans(
        self,
        text: str,
        means: Callable[[str, str], bool] = is_mention,
        pieces: UnicodePattern = WORDS,
    ) -> Iterator[Span]:
        """Every stretch of whole `pieces` of `text` that `means` a name. They may overlap."""
        cut = list(pieces.finditer(text)) if self else []
        for first, last, entries in self.matches([piece[0] for piece in cut]):
            start, end = cut[first].start(), cut[last - 1].end()
            if not _BLANK_LINE.search(found := text[start:end]):
                for name, label in sorted(entries, key=lambda entry: entry.name != found):
                    if means(name, found):
                        yield Span(label, start, end)
