"""A corpus's counts as a result file, so that its tables can be made without it."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path

from experiments.papers.runs import RESULT_VERSION
from seqtag.corpora.datasets import Dataset
from seqtag.system import atomic
from seqtag.text.sentence import tags_of

COUNTS = "counts.json"


def write(corpus: Dataset, command: str, output_dir: Path) -> None:
    """Writes the tokens of each split, and the entities of each type in all of them."""
    splits = {"train": corpus.train(), "dev": corpus.dev(), "test": corpus.test()}
    tags = (tag for split in splits.values() for row in tags_of(split) for tag in row)
    counts = {
        "format_version": RESULT_VERSION,
        "command": command,
        "name": corpus.name,
        "title": corpus.entry.title if corpus.entry else "synthetic",
        "synthetic": corpus.synthetic,
        "tokens": {name: sum(map(len, split)) for name, split in splits.items()},
        "types": dict(Counter(tag[2:] for tag in tags if tag.startswith("B-")).most_common()),
    }
    file = output_dir / "corpora" / corpus.name / COUNTS
    atomic.write_text(file, json.dumps(counts, indent=1) + "\n")
