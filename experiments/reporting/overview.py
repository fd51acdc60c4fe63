"""The headlines of both papers: a few claims, and a plot of every seed behind them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from experiments.papers import grids, published
from experiments.reporting import ddn_tables, plots, ssd_tables, verdicts
from experiments.reporting.claims import CLAIMS
from experiments.reporting.corpus_tables import Types
from experiments.reporting.results import Results, score
from experiments.reporting.sheets import LEGEND, Cell, Score, Sheet

NAMES = ("headlines", "seeds")


class Dots(NamedTuple):
    """A figure: in each of its `panels`, each method's score at each seed."""

    title: str
    panels: Mapping[str, Mapping[str, Score]]

    def sheet(self) -> Sheet:
        """Its points."""
        rows: list[list[Cell]] = [
            [panel, method, each, each.by_seed()]
            for panel, methods in self.panels.items()
            for method, each in methods.items()
        ]
        return Sheet(self.title, ["", "method", "score", "by seed"], rows, LEGEND)

    def plot(self, file: Path) -> None:
        """A dot is a seed, a bar is their mean, and a cross is the paper's figure."""
        from matplotlib.figure import Figure

        columns = min(2, len(self.panels))
        rows = -(-len(self.panels) // columns)
        figure = Figure(figsize=(4.4 * columns, 0.5 + 2 * rows), layout="constrained")
        keys = {}
        for i, (panel, methods) in enumerate(self.panels.items(), 1):
            axes: Any = figure.add_subplot(rows, columns, i)
            for y, each in enumerate(methods.values()):
                [keys["one seed"]] = axes.plot(
                    each.values, [y] * len(each.values), "o", alpha=0.45, c="C0"
                )
                [keys["mean"]] = axes.plot(each.mean, y, "k|", markersize=14)
                if each.paper is not None:
                    [keys["the paper"]] = axes.plot(each.paper, y, "x", color="C3")
            axes.set_yticks(range(len(methods)), list(methods))
            axes.set(ylim=(len(methods) - 0.5, -0.5), title=panel)
            axes.grid(axis="x", alpha=0.3)
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=3, frameon=False)
        plots.save(figure, self.sheet(), file)


def _panels(results: Results) -> Iterator[tuple[str, dict[str, Score]]]:
    for grid in grids.TABLES["disentanglement"]:
        [pair] = grid.pairs
        runs = {m: ssd_tables.with_share(results, grid.command, m, pair) for m in grid.methods}
        yield (
            f"{'→'.join(pair)}: F1",
            {m: score(seeds, published.ssd_f1(*pair, m)) for m, seeds in runs.items()},
        )
    for command, name, papers in (
        ("pos_tagging", "POS accuracy", published.POS_TAGGING),
        ("chunking", "Chunk F1", published.CHUNKING),
    ):
        runs = {m: results.with_labels(command, m) for m in ("crf", "scl", "hmm", "ddn")}
        margins = {m: ddn_tables.over_crf(runs, m, papers) for m in runs if m != "crf"}
        yield f"{name} over crf", margins


def sheets(results: Results, types: Types) -> Iterator[tuple[str, Sheet | Dots]]:
    """Both, if any of their runs has been made."""
    ran = ((name, {m: s for m, s in each.items() if s.values}) for name, each in _panels(results))
    if panels := {name: methods for name, methods in ran if methods}:
        claims = [claim for each in CLAIMS.values() for claim in each if claim.headline]
        yield "headlines", verdicts.sheet("Headlines", claims, results, types)
        yield "seeds", Dots("Test scores at each seed", panels)
