r"""A user's regular expressions, run by RE2, which never backtracks.

RE2's \w, \d, \s and \b know only ASCII, so they are rewritten to mean what they do in Python.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from seqtag.system.errors import UserError, excerpt

_WORD = r"\pL\pN\pM\p{Pc}"
_SPACE = r"\s\x0b\x85\pZ"
_CLASSES = {
    r"\w": _WORD,
    r"\W": r"\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}\pS\pZ\pC",
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
    r"\s": _SPACE,
}
_ESCAPE = r"\\u[0-9a-fA-F]{4}|\\."
_FLAGS = re.compile(r"\(\?[a-zA-Z-]+\)")
_SET = r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]"
_PART = re.compile(rf"\\Q.*?(?:\\E|\Z)|{_ESCAPE}|{_SET}|{_FLAGS.pattern}|.", re.DOTALL)
_MEMORY = 64 << 20


class Expression:
    """A compiled expression, in which ^ and $ stand for the ends of any line."""

    def __init__(self, source: str) -> None:
        _compiled(re.sub(_ESCAPE, lambda part: _code_point(part[0]), source), source)
        self._compiled = _compiled("(?m)" + "|".join(_branches(source)), source)
        marks = self._compiled.groupindex.items()
        self._starts = [number for name, number in marks if name.startswith(b"_start")]
        self._ends = [number for name, number in marks if name.startswith(b"_end")]

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The start and end of each match that is not empty."""
        data = text.encode(errors="replace")  # Given a string, RE2 encodes it for every search.
        position = done = characters = 0
        while position <= len(data) and (match := self._compiled.search(data, position)):
            start = max([match.start(), *map(match.start, self._starts)])
            end = min([match.end(), *(i for i in map(match.end, self._ends) if i >= 0)])
            if done <= start < end:
                first = characters + len(data[done:start].decode(errors="ignore"))
                done, characters = end, first + len(data[start:end].decode(errors="ignore"))
                yield first, characters
                # Its last character may be the one that shows the next match to start a word.
                position = max(end - bool(self._starts), position + 1)
            else:
                position = max(match.start() + 1, done)


def _branches(source: str) -> Iterator[str]:
    r"""The alternatives in RE2's terms.

    RE2 cannot look around. So a \b at an end of one takes a character that is in no word, and an
    empty group marks where the match really starts or ends.
    """
    branches, depth = [list[str]()], 0
    for part in _PART.findall(source):
        depth += (part == "(") - (part == ")")
        if part == "|" and not depth:
            branches.append([])
        else:
            branches[-1].append(part)
    for number, parts in enumerate(branches):
        written = list(map(_for_unicode, parts))
        own = [i for i, part in enumerate(parts) if not _FLAGS.fullmatch(part)]
        if own[1:] and parts[own[0]] == r"\b":
            written[own[0]] = rf"(?:\A|[^{_WORD}])(?P<_start{number}>)"
        if own[1:] and parts[own[-1]] == r"\b":
            written[own[-1]] = rf"(?P<_end{number}>)(?:[^{_WORD}]|\z)"
        yield "".join(written)


def _for_unicode(part: str) -> str:
    if part.startswith("["):
        return re.sub(_ESCAPE, lambda each: _CLASSES.get(each[0]) or _code_point(each[0]), part)
    if part == r"\S":
        return f"[^{_SPACE}]"
    return f"[{_CLASSES[part]}]" if part in _CLASSES else _code_point(part)


def _code_point(part: str) -> str:
    return rf"\x{{{part[2:]}}}" if part.startswith(r"\u") and len(part) == 6 else part


def _compiled(pattern: str, source: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors, options.max_mem = False, _MEMORY
    try:
        return re2.compile(pattern.encode(errors="replace"), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").partition(":")[0]
        slow = re.search(r"\(\?<?[=!]|\\[1-9]", source)
        advice = " Lookarounds and backreferences are not supported." if slow else ""
        raise UserError(
            f"{excerpt(source)} is not a regular expression that RE2 accepts ({cause}).{advice}"
        ) from error
