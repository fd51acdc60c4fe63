"""What a run's state model learned: its log-likelihood curve, and a table of its states."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from pathlib import Path

from ddn.representations.describe import describe_states
from experiments.cli import console
from experiments.papers.runs import Run
from seqtag.formats import writing
from seqtag.formats.sheet import guard
from seqtag.system import atomic
from seqtag.text.sentence import Sentence

_HEADER = ["state", "top words", "top tags", "% of source", "% of target"]


def write(run: Run, source: Sequence[Sentence], target: Sequence[Sentence], show: bool) -> None:
    """Adds states.csv and log_likelihood.png to the folder of a run that has states."""
    from ddn.tagger.feature_tagger import FeatureTagger

    if not isinstance(run.tagger, FeatureTagger):
        return
    models = run.tagger.extractor.representation.states
    if not models:
        return
    rows: list[list[object]] = [
        [
            each.state,
            " ".join(each.words),
            "  ".join(f"{tag} {share:.0f}%" for tag, share in each.tags),
            round(each.source_share, 2),
            round(each.target_share, 2),
        ]
        for each in describe_states(models[0], source, target)
    ]
    with writing.output(run.folder / "states.csv") as out:
        cells = ([guard(str(cell)) for cell in row] for row in rows)
        csv.writer(out, lineterminator="\n").writerows([_HEADER, *cells])
    _plot(run.result["log_likelihoods"], run.folder / "log_likelihood.png")
    if show:
        console.print_table(_HEADER, rows)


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
