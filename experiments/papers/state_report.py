"""What a run's state model learned: its log-likelihood curve, and a table of its states."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from pathlib import Path

from ddn.representations.describe import describe_states
from experiments.papers.tasks import Task
from seqtag.formats import writing
from seqtag.formats.sheet import guard
from seqtag.system import atomic
from seqtag.tagging.tagger import Tagger

HEADER = ["state", "top words", "top tags", "% of source", "% of target"]


def write(tagger: Tagger, task: Task, folder: Path) -> list[list[object]]:
    """Writes states.csv and log_likelihood.png if `tagger` has states, and returns the rows."""
    from ddn.tagger.feature_tagger import FeatureTagger

    models = tagger.extractor.representation.states if isinstance(tagger, FeatureTagger) else ()
    if not models:
        return []
    rows: list[list[object]] = [
        [
            each.state,
            " ".join(each.words),
            "  ".join(f"{tag} {share:.0f}%" for tag, share in each.tags),
            round(each.source_share, 2),
            round(each.target_share, 2),
        ]
        for each in describe_states(models[0], task.source, task.unlabelled or task.dev)
    ]
    with writing.output(folder / "states.csv") as out:
        cells = ([guard(str(cell)) for cell in row] for row in rows)
        csv.writer(out, lineterminator="\n").writerows([HEADER, *cells])
    _plot(tagger.summary["log_likelihoods"], folder / "log_likelihood.png")
    return rows


def _plot(curve: Sequence[float], file: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(range(1, len(curve) + 1), curve, marker=".")
    axes.set(xlabel="iteration", ylabel="log-likelihood of a token (nats)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    with atomic.replacing(file) as draft:
        figure.savefig(draft, format="png", dpi=120)
