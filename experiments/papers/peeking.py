"""How much a score would gain if the test set chose the model, as in the SSD authors' script.

This is a diagnostic. It has a file of its own, which no report reads.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from seqtag.system import atomic

FILE, VERSION = "test_peeking.json", 1
_LABEL = "A diagnostic, not a result"


def write(folder: Path, points: Sequence[Mapping[str, Any]], chosen_on_dev: float) -> None:
    """Keeps the test scores that were seen in training, beside that of the model dev chose."""
    scores = {point["step"]: round(point["score"], 2) for point in points}
    found = {
        "format_version": VERSION,
        "warning": f"{_LABEL}: best_seen was chosen on the test set itself.",
        "chosen_on_dev": round(chosen_on_dev, 2),
        "best_seen": max(scores.values()),
        "by_step": scores,
    }
    atomic.write_text(folder / FILE, json.dumps(found) + "\n")


def describe(folder: Path) -> str:
    """What the run in `folder` saw, in a line."""
    found = json.loads((folder / FILE).read_bytes())
    best, honest = found["best_seen"], found["chosen_on_dev"]
    return (
        f"{_LABEL}: the best of {len(found['by_step'])} test scores seen in training is "
        f"{best:.2f}, which is {best - honest:.2f} above that of the model chosen on dev."
    )
