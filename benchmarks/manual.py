"""The places in the manual that a benchmark rewrites, from `<!-- name -->` to `<!-- end -->`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from experiments.reporting import pages
from seqtag.system import atomic


def filled(page: Path, parts: Mapping[str, str]) -> str:
    """The text of `page`, with each of `parts` in the place that has its name."""
    names = "|".join(map(re.escape, parts))
    text, count = pages.rewritten(page, names, lambda name: parts[name].strip())
    if count != len(parts):
        raise ValueError(f"{page} must have one place for each of {', '.join(parts)}.")
    return text


def fill(page: Path, parts: Mapping[str, str]) -> None:
    """Rewrites those places."""
    with atomic.replacing(page) as draft:
        draft.write_bytes(filled(page, parts).encode())
