"""A library's message in a command's terms: `learning_rate` becomes --learning_rate."""

from __future__ import annotations

import itertools
import re
from collections.abc import Container, Iterable

# The user's own text, as `repr` quotes it. An apostrophe within or after a word opens nothing.
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_SETTING = r"(?<![^\s(])`(?P<name>[a-z][a-z0-9_]*)(?:=(?P<value>[^`]*))?`(?=[.,;:?)]*(?:\s|$))"
_NEXT_SENTENCE = r"(?P<gap>(?<=[.?]) +)(?=[A-Z`])"
_WRITING = re.compile(r"writ|output", re.IGNORECASE)
_READING_FLAGS = {"input_format", "encoding", "tag_column", "language"}
_CONVERT = " That is a flag of `ssd-tf data convert`: convert the file, and use the copy."


def spell(
    message: str, flags: Container[str], given: Iterable[str] = (), *, error: bool = False
) -> str:
    """Spells each backticked setting as its flag, and drops the hints that no flag can follow.

    A hint is any sentence but the first that names a setting. `format` is --output_format in a
    sentence that speaks of writing or output, and otherwise --input_format.

    Args:
        flags: The names of the command's flags.
        given: What the user typed, such as a file's name. Like quoted text, it is left alone.
        error: Keep a hint on how to read a file even so, and name the command that has its flag.

    >>> spell("Training diverged. Lower `learning_rate`. Or set `log_dir`.", ["learning_rate"])
    'Training diverged. Lower --learning_rate.'
    """
    theirs = [re.escape(text) for text in sorted(given, key=len, reverse=True) if "`" in text]
    parts = re.compile("|".join([*theirs, _QUOTED, _SETTING, _NEXT_SENTENCE]))
    cuts = [0, *(part.start() for part in parts.finditer(message) if part["gap"]), None]
    result = ""
    for start, end in itertools.pairwise(cuts):
        sentence = message[start:end]
        named = {_flag(part) for part in parts.finditer(sentence) if part["name"]}
        if not start or not named or any(name in flags for name in named):
            result += _spelt(parts, sentence, flags)
        elif error and named <= _READING_FLAGS:
            result += _spelt(parts, sentence, named) + _CONVERT
    return result


def _flag(setting: re.Match[str]) -> str:
    if setting["name"] != "format":
        return setting["name"]
    return "output_format" if _WRITING.search(setting.string) else "input_format"


def _spelt(parts: re.Pattern[str], sentence: str, flags: Container[str]) -> str:
    def spelling(part: re.Match[str]) -> str:
        if not part["name"] or (name := _flag(part)) not in flags:
            return part[0]
        if part["value"] in (None, "True", "False"):
            return f"--no{name}" if part["value"] == "False" else f"--{name}"
        return "--{}={}".format(name, part["value"].strip("'\""))

    return parts.sub(spelling, sentence)
