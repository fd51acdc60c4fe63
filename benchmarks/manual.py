"""The places in the manual that a benchmark rewrites, from `<!-- name -->` to `<!-- end -->`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from seqtag.system import atomic


def filled(page: Path, parts: Mapping[str, str]) -> str:
    """The text of `page`, with each of `parts` in the place that has its name."""
    text = page.read_text("utf-8")
    for name, part in parts.items():
        start = text.index(mark := f"<!-- {name} -->\n") + len(mark)
        text = f"{text[:start]}\n{part.strip()}\n\n{text[text.index('<!-- end -->', start) :]}"
    return text


def fill(page: Path, parts: Mapping[str, str]) -> None:
    """Rewrites those places."""
    atomic.write_text(page, filled(page, parts))
