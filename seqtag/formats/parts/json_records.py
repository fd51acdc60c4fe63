"""JSON records, a line each or in one array."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from seqtag.formats.input_file import InputFile
from seqtag.system.errors import UserError, error_at

_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[\s*"')
_WHOLE = re.compile(r'\s*(\[\s*(\{|\[\s*")|\{\s*\n)')  # An array, or one indented object.
_BETWEEN = re.compile(r"[\s,\x1a]*")
# JSON allows these in a string, but some readers end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_SAMPLE = 50


def _opening(file: InputFile) -> str:
    return "".join(line[:1000] for line in file.head[:50])


def opens(file: InputFile) -> bool:
    """Whether the file opens as JSON records do."""
    return _OPENING.match(_opening(file)) is not None


def values(file: InputFile) -> Iterator[tuple[int, Any]]:
    """Each value with its number: that of its line, or of its place in the array."""
    if _WHOLE.match(_opening(file)):
        file.unit = "record"
        return _array(file)
    return _lines(file, file.lines())


def objects(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """`values`, each of which must be an object."""
    for number, value in values(file):
        if not isinstance(value, dict):
            problem = f'each {file.unit} must hold one object, such as {{"tokens": []}}.'
            raise file.error(number, problem)
        yield number, value


def sample(file: InputFile) -> list[dict[str, Any]]:
    """The first objects, to recognise a tool by. A fault ends them, and is left to the reader."""
    found: list[dict[str, Any]] = []
    if opens(file):
        whole = _WHOLE.match(_opening(file))
        records = _array(file) if whole else _lines(file, enumerate(file.head, 1))
        with contextlib.suppress(UserError):
            found.extend(v for _, v in islice(records, _SAMPLE) if isinstance(v, dict))
    return found


def _lines(file: InputFile, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    for number, line in lines:
        if line.strip().strip("\x1a"):
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError) as error:
                problem = f"{_invalid(error)} Each line must hold one whole object."
                raise file.error(number, problem) from error


def _array(file: InputFile) -> Iterator[tuple[int, Any]]:
    """The items one by one, so that a large export is never all in memory as objects."""
    text, decoder = file.text(), json.JSONDecoder()
    closing = "]" if text.lstrip().startswith("[") else ""
    position, number = text.index("[") + 1 if closing else 0, 0
    while (gap := _BETWEEN.match(text, position)) and text[gap.end() : gap.end() + 1] != closing:
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            raise error_at(file.name, getattr(error, "lineno", 1), _invalid(error)) from error
        number += 1
        yield number, value
    if text[position:].strip(" \t\r\n,\x1a") != closing:
        raise UserError(f"{file.name} goes on after its JSON array ends. Keep one in each file.")


def _invalid(error: Exception) -> str:
    return f"not valid JSON ({getattr(error, 'msg', 'too large or too deeply nested')})."


def dumps(record: Mapping[str, Any]) -> str:
    """`record` on one line. A value that JSON has no type for, such as a date, becomes text."""
    return json.dumps(record, ensure_ascii=False, default=str).translate(_LINE_BREAKS)
