"""Patterns of the `regex` library, which knows Unicode's scripts, compiled on first use."""

from __future__ import annotations

from typing import Any


class UnicodePattern:
    """Stands for the compiled pattern. Compiling them all would double a command's start-up."""

    def __init__(self, pattern: str, verbose: bool = False) -> None:
        self._pattern, self._verbose = pattern, verbose

    def __getattr__(self, name: str) -> Any:
        import regex

        value = getattr(regex.compile(self._pattern, regex.VERBOSE if self._verbose else 0), name)
        setattr(self, name, value)
        return value
