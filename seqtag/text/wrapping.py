"""Which line breaks end a sentence, as in a file of posts, and which only wrap a text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from seqtag.text.patterns import UnicodePattern

CONJUNCTION = r"(?:and|or|und|oder|en|of|och|og|eller)\s"
# A word that goes on in the next line, unlike "pre-" before "and post-war".
WORD_BREAK = UnicodePattern(
    r"""(?<=\p{Ll}|\p{Lu}|\p{Ll}\p{M}) [-‐\xad] [\ \t]* (?:\r\n?|\n) [\ \t]*
    (?=\p{Ll}|\p{Lu}) """
    f"(?!{CONJUNCTION})",
    verbose=True,
)
_STOP = re.compile(r"""[.!?…。！？।؟]["'”’»)\]]*$""")
_CONTINUES = UnicodePattern(r"\s*[\p{Ll}(]")
ITEM = re.compile(r"[-*+•>#|]+\s|\d{1,3}[.)]\s|.*\t")  # Of a list or a table, or a heading.
# No line that its writer ended stops at a comma, an article or the like.
_DANGLES = re.compile(
    r"(?:,| (?:an?|the|of|and|or|by|from|with|der|die|das|und|von|het|een|van|de|la|les?|el|y))$"
)
_OPEN = re.compile(rf"{_DANGLES.pattern}| (?:at|for|in|on|to)$")  # Few stop at these.
_POST = re.compile(r"(?:RT )?[@#]\w|https?://")
_LONG = 50  # The length from which one line alone may look wrapped.
_USUAL_WIDTHS, _NARROWEST = range(30, 201), 12
_FULL = 0.85  # Of the width. Letters differ in width, so lines of print differ in length.
_RAGGED = 0.75  # Of that, for a line that a person broke in the middle of a sentence.
_MANY = 6  # So many full lines do not run on by chance.


def ends_sentence(line: str) -> bool:
    """Whether `line` stops at a full stop or the like, after more than an initial or a title."""
    return _STOP.search(line.rstrip()[-10:]) is not None and len(line.split()[-1]) > 5


def wraps(lines: Sequence[str]) -> list[bool]:
    """For each line of a paragraph but the last, whether the next goes on with its text."""
    lines = [line.strip() for line in lines]
    if sum(ITEM.match(line) is not None for line in lines) == 1:  # A dash, and no list.
        lines = [re.sub("^- ", "– ", line) for line in lines]
    margin = _margin([line for line in lines if line])
    return [
        bool(after) and (goes_on(line, after) or (margin > 0 and _is_full(line, after, margin)))
        for line, after in pairwise(lines)
    ]


def goes_on(line: str, after: str) -> bool:
    """Whether two stripped lines show by themselves that they are one text."""
    continues = _CONTINUES.match(after) is not None
    if (continues or line[-1:] == "\xad") and WORD_BREAK.search(f"{line[-3:]}\n{after[:7]}"):
        return True
    return len(line) >= _LONG and bool(_DANGLES.search(line[-6:])) and not ITEM.match(after)


def is_prose(lines: Sequence[str]) -> bool:
    """Whether stripped lines read as running text, and not as titles, posts or an address."""
    pairs = [pair for pair in pairwise(lines) if not _STOP.search(pair[0][-10:])]
    if _STOP.search(lines[-1][-10:]) or any(_OPEN.search(line[-6:]) for line, _ in pairs[:3]):
        return True
    has_marks = any(re.search(r"[.,:;](?: |$)", line) for line in lines)
    return has_marks and (2 * _run_on(pairs) >= len(pairs) or lines[-1].endswith((":", ",", ";")))


def _run_on(pairs: Sequence[tuple[str, str]]) -> int:
    """How many of these lines are followed by lower case, or seldom end where they do."""
    return sum(bool(_CONTINUES.match(after) or _OPEN.search(line[-6:])) for line, after in pairs)


def _is_full(line: str, after: str, margin: float) -> bool:
    """Whether the next word would have taken `line` past the `margin`."""
    needed = len(line) + 1 + len(after.split(maxsplit=1)[0])
    if len(line) >= _LONG and _CONTINUES.match(after):
        margin *= _RAGGED
    return needed > margin and not ITEM.match(after) and not line.startswith("#")


def _margin(lines: list[str]) -> float:
    """The length that these lines were wrapped at, or 0 if their writer ended them.

    Wrapped lines are full wherever a sentence is unfinished, but for any headings among them.
    Titles and posts of one length are full too, but they are not prose.
    """
    unfinished = [pair for pair in pairwise(lines) if not _STOP.search(pair[0][-10:])]
    if not unfinished or 3 * sum(_POST.match(line) is not None for line in lines) >= len(lines):
        return 0
    lengths = sorted(len(line) for line in lines if " " in line) or [max(map(len, lines))]
    width, widest = (lengths[share * len(lengths) // 100] for share in (90, 99))
    is_plain = len(unfinished) > 1 and (_run_on(unfinished) or "".join(lines).isupper())
    if not (width in _USUAL_WIDTHS or (is_plain and width >= _NARROWEST)):
        return 0
    full = [pair for pair in unfinished if _is_full(*pair, _FULL * width)]
    sure = _run_on(full)
    if sure >= _MANY and any(map(ends_sentence, lines)):
        if _run_on([pair for pair in full if _is_full(*pair, widest)]) >= 0.99 * sure:
            return widest  # A program counted the characters.
        if 2 * sure > len(full) and _FULL * widest <= width:
            return _FULL * width
    return _FULL * width if 4 * len(full) >= 3 * len(unfinished) and is_prose(lines) else 0


def unbroken(token: str) -> str:
    """A word that was broken at a line's end, on one line and with any hyphen that it showed."""
    if token.isprintable():
        return token
    return str(WORD_BREAK.sub(lambda match: match[0][0].strip("\xad"), token))
