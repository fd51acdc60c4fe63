"""JSON records, a line each or in one array."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from seqtag.formats.source import Source
from seqtag.system.errors import UserError, error_at

_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[\s*"')
_WHOLE = re.compile(r'\s*(\[\s*(\{|\[\s*")|\{\s*\n)')  # An array, or one indented object.
_BETWEEN = re.compile(r"[\s,\x1a]*")
# JSON allows these in a string, but some readers end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_SAMPLE = 50


def _opening(source: Source) -> str:
    return "".join(line[:1000] for line in source.head[:50])


def opens(source: Source) -> bool:
    """Whether the file opens as JSON records do."""
    return _OPENING.match(_opening(source)) is not None


def values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each value with its number: that of its line, or of its place in the array."""
    if _WHOLE.match(_opening(source)):
        source.unit = "record"
        return _array(source)
    return _lines(source, source.lines())


def objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """`values`, each of which must be an object."""
    for number, value in values(source):
        if not isinstance(value, dict):
            problem = f'each {source.unit} must hold one object, such as {{"tokens": []}}.'
            raise source.error(number, problem)
        yield number, value


def sample(source: Source) -> list[dict[str, Any]]:
    """The first objects, to recognise a tool by. A fault ends them, and is left to the reader."""
    found: list[dict[str, Any]] = []
    if opens(source):
        whole = _WHOLE.match(_opening(source))
        records = _array(source) if whole else _lines(source, enumerate(source.head, 1))
        with contextlib.suppress(UserError):
            found.extend(v for _, v in islice(records, _SAMPLE) if isinstance(v, dict))
    return found


def _lines(source: Source, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    for number, line in lines:
        if line.strip().strip("\x1a"):
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError) as error:
                problem = f"{_invalid(error)} Each line must hold one whole object."
                raise source.error(number, problem) from error


def _array(source: Source) -> Iterator[tuple[int, Any]]:
    """The items one by one, so that a large export is never all in memory as objects."""
    text, decoder = source.text(), json.JSONDecoder()
    closing = "]" if text.lstrip().startswith("[") else ""
    position, number = text.index("[") + 1 if closing else 0, 0
    while (gap := _BETWEEN.match(text, position)) and text[gap.end() : gap.end() + 1] != closing:
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            raise error_at(source.name, getattr(error, "lineno", 1), _invalid(error)) from error
        number += 1
        yield number, value
    if text[position:].strip(" \t\r\n,\x1a") != closing:
        raise UserError(f"{source.name} goes on after its JSON array ends. Keep one in each file.")


def _invalid(error: Exception) -> str:
    return f"not valid JSON ({getattr(error, 'msg', 'too large or too deeply nested')})."


def dumps(record: Mapping[str, Any]) -> str:
    """`record` on one line. A value that JSON has no type for, such as a date, becomes text."""
    return json.dumps(record, ensure_ascii=False, default=str).translate(_LINE_BREAKS)
