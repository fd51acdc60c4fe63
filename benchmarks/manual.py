"""The places in the manual that a benchmark rewrites, from `<!-- name -->` to `<!-- end -->`."""

from __future__ import annotations

import re
import statistics
from collections.abc import Iterable, Mapping
from pathlib import Path

from experiments.reporting import pages
from seqtag.system import atomic


def cell(runs: Iterable[float], each: bool = True) -> str:
    """The mean of the runs' scores, and then `each` of several. A dash stands for none."""
    scores = list(runs)
    spread = f" ({', '.join(f'{x:.1f}' for x in scores)})" if each and len(scores) > 1 else ""
    return f"{statistics.mean(scores):.1f}{spread}" if scores else "–"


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
