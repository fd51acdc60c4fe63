"""Which line breaks end a sentence, as in a file of posts, and which only wrap a text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from seqtag.text.patterns import UnicodePattern

# A word that goes on in the next line, unlike "pre-" before "and post-war".
WORD_BREAK = UnicodePattern(
    r"""(?<=\p{Ll}|\p{Lu}|\p{Ll}\p{M}) [-‐\xad] [\ \t]* (?:\r\n?|\n) [\ \t]*
    (?=\p{Ll}|\p{Lu}) (?!(?:and|or|und|oder|en|of|och|og|eller)\s)""",
    verbose=True,
)
_STOP = re.compile(r"""[.!?…。！？।؟]["'”’»)\]]*$""")
_CONTINUES = UnicodePattern(r"\s*[\p{Ll}(]")
_ITEM = re.compile(r"[-*+•>#|]+\s|\d{1,3}[.)]\s|.*\t")  # Of a list or a table, or a heading.
_LONG = range(50, 101)  # The lengths at which one line alone may look wrapped.
_USUAL_WIDTHS, _NARROWEST = range(30, 201), 12
_FULL = 0.85  # Of the width. Letters differ in width, so lines of print differ in length.


def ends_sentence(line: str) -> bool:
    """Whether `line` stops at a full stop or the like, after more than an initial or a title."""
    return _STOP.search(line.rstrip()[-10:]) is not None and len(line.split()[-1]) > 5


def wraps(lines: Sequence[str]) -> list[bool]:
    """For each line of a paragraph but the last, whether the next goes on with its text."""
    pairs = list(pairwise(line.strip() for line in lines))
    width = _width([line.strip() for line in lines if line.strip()])
    return [
        bool(after) and (goes_on(line, after) or (width > 0 and _is_full(line, after, width)))
        for line, after in pairs
    ]


def goes_on(line: str, after: str) -> bool:
    """Whether two stripped lines show by themselves that they are one text."""
    continues = _CONTINUES.match(after) is not None
    if (continues or line[-1:] == "\xad") and WORD_BREAK.search(f"{line[-3:]}\n{after[:7]}"):
        return True
    if len(line) not in _LONG:
        return False
    last = line.rsplit(maxsplit=1)[-1]
    open_ended = last.endswith(",") or (last.isalpha() and (last.islower() or last.istitle()))
    return open_ended or (continues and line[-1] not in "!?")


def _is_full(line: str, after: str, width: int) -> bool:
    """Whether the next word would not have fitted on `line`."""
    needed = len(line) + 1 + len(after.split(maxsplit=1)[0])
    return needed > _FULL * width and not _ITEM.match(after) and not line.startswith("#")


def _width(lines: list[str]) -> int:
    """The width that these lines were wrapped at, or 0 if their writer ended them.

    Wrapped lines are full wherever a sentence is unfinished. Titles of one length are too, but
    they have no full stop.
    """
    pairs = list(pairwise(lines))
    unfinished = [pair for pair in pairs if not _STOP.search(pair[0][-10:])]
    if not unfinished:
        return 0
    lengths = sorted(len(line) for line in lines if " " in line) or [max(map(len, lines))]
    width = lengths[9 * len(lengths) // 10]
    in_lower_case = sum(_CONTINUES.match(after) is not None for _, after in unfinished)
    is_prose = _STOP.search(lines[-1][-10:]) or (
        2 * in_lower_case >= len(unfinished) and any(". " in f"{line} " for line in lines)
    )
    is_plain = len(unfinished) > 1 and (in_lower_case or "".join(lines).isupper())
    if not is_prose or not (width in _USUAL_WIDTHS or (is_plain and width >= _NARROWEST)):
        return 0
    full = sum(_is_full(*pair, width) for pair in unfinished)
    return width if 4 * full >= 3 * len(unfinished) else 0


def unbroken(token: str) -> str:
    """A word that was broken at a line's end, on one line and with any hyphen that it showed."""
    if token.isprintable():
        return token
    return str(WORD_BREAK.sub(lambda match: match[0][0].strip("\xad"), token))
