"""The runs' figures as tables."""

from __future__ import annotations

import itertools
import statistics
from collections.abc import Mapping

from benchmarks.manual import cell
from benchmarks.states import amounts, label_layer
from experiments.reporting.tables import Cell, Table

Results = Mapping[str, Mapping[str, float]]  # Each run's figures, by its name.
_DESCRIPTIONS = {"wsj_purity": "WSJ purity", "genia_purity": "GENIA purity", "overlap": "overlap"}


def parts(results: Results) -> dict[str, str]:
    """The page's generated parts, by name."""
    tables = {"label layer": _label_layer(results), "amounts": _amounts(results)}
    return {name: table.markdown_rows() for name, table in tables.items()}


def _label_layer(results: Results) -> Table:
    def alike(run: label_layer.Run) -> tuple[int, str, bool, int]:
        return -run.sentences, run.preset, run.tied, run.weight

    rows: list[list[Cell]] = []
    for _, same in itertools.groupby(sorted(label_layer.runs(), key=alike), alike):
        first, *_ = runs = list(same)
        states = {0: "HMM", 1: "DDN"}.get(first.weight, f"DDN, weight {first.weight}")
        own = [results[run.name] for run in runs]
        described = [results[run._replace(sentences=label_layer.FEW).name] for run in runs]
        rows.append(
            [
                *(first.preset, f"{first.sentences:,}", states + ", tied" * first.tied),
                *(cell(x[name] for x in own) for name in ("wsj_accuracy", "genia_accuracy")),
                *(f"{statistics.mean(x[name] for x in described):.0f}" for name in _DESCRIPTIONS),
            ]
        )
    header = ["features", "CRF's sentences", "states", "WSJ", "GENIA", *_DESCRIPTIONS.values()]
    return Table("", header, rows)


def _amounts(results: Results) -> Table:
    sizes = sorted({run.words for run in amounts.runs()})
    rows: list[list[Cell]] = []
    for target in amounts.WORDS:
        own = [run for run in amounts.runs() if run.target == target]
        scores = ((results[x.name]["accuracy"] for x in own if x.words == n) for n in sizes)
        rows.append([target, *map(cell, scores)])
    return Table("", ["target", *(f"{n:,} words" if n else "no text: crf" for n in sizes)], rows)
