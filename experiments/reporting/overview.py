"""The headlines of both papers: a few scores and claims, and a plot of every seed behind them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from experiments.papers import grids, published, transfer
from experiments.reporting import ddn_tables, plots, verdicts
from experiments.reporting.claims import CLAIMS
from experiments.reporting.corpus_tables import TypeMapping
from experiments.reporting.results import Results, score
from experiments.reporting.tables import LEGEND, Cell, Score, Table

NAMES = ("summary", "headlines", "seeds")
_TRANSFER = {
    "cross_domain": "Entities, OntoNotes to tweets (F1)",
    "cross_lingual": "Entities, English to Dutch (F1)",
}
_ADAPTATION = {
    "pos_tagging": "Parts of speech, news to biomedicine (accuracy)",
    "chunking": "Chunks, news to fiction (F1)",
}
_SUMMARY_NOTE = (
    "The baseline is in_domain for entities and crf otherwise, and simple transfer is multi "
    "or hmm. The DDN paper's figures are left out, because its corpora are not ours."
)


class SeedPlot(NamedTuple):
    """A figure: in each of its `panels`, each method's score at each seed."""

    title: str
    panels: Mapping[str, Mapping[str, Score]]

    def table(self) -> Table:
        """Its points."""
        rows: list[list[Cell]] = [
            [panel, method, each, each.by_seed()]
            for panel, methods in self.panels.items()
            for method, each in methods.items()
        ]
        return Table(self.title, ["", "method", "score", "by seed"], rows, LEGEND)

    def plot(self, file: Path) -> None:
        """A dot is a seed, a bar is their mean, and a cross is the paper's figure."""
        figure, panels = plots.panelled(len(self.panels), 2, size=(4.4, 2), margin=(0, 0.5))
        keys = {}
        for axes, (panel, methods) in zip(panels, self.panels.items(), strict=True):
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
        plots.save(figure, self.table(), file)


def _panels(results: Results) -> Iterator[tuple[str, dict[str, Score]]]:
    for grid in grids.TABLES["disentanglement"]:
        [pair] = grid.pairs
        runs = results.by_method(grid, pair)
        yield (
            f"{'→'.join(pair)}: F1",
            {m: score(seeds, published.ssd_f1(*pair, m)) for m, seeds in runs.items()},
        )
    for command, name in (("pos_tagging", "POS accuracy"), ("chunking", "Chunk F1")):
        papers = published.DDN_SCORES[command]
        runs = {m: results.with_labels(command, m) for m in grids.COMPARED}
        margins = {m: ddn_tables.over_crf(runs, m, papers) for m in runs if m != "crf"}
        yield f"{name} over crf", margins


def _summary(results: Results) -> Table:
    """Each paper's method beside its two plainest rivals, on the tasks that have been run."""
    tasks = []
    for command, name in _TRANSFER.items():
        pair = transfer.EXPERIMENTS[command].directions[0]
        runs = [results.with_share(command, m, pair) for m in ("in_domain", "multi", "ssd")]
        tasks.append((name, "SSD", runs, published.ssd_f1(*pair, "ssd")))
    for command, name in _ADAPTATION.items():
        runs = [results.with_labels(command, m) for m in ("crf", "hmm", "ddn")]
        tasks.append((name, "DDN", runs, None))
    rows: list[list[Cell]] = [
        [name, method, *(score(seeds) for seeds in runs), paper]
        for name, method, runs, paper in tasks
        if any(runs)
    ]
    header = ["task", "method", "baseline", "simple transfer", "the method", "in its paper"]
    return Table("Headline test scores", header, rows, f"{LEGEND} {_SUMMARY_NOTE}")


def tables(results: Results, types: TypeMapping) -> Iterator[tuple[str, Table | SeedPlot]]:
    """All three, if any of their runs has been made."""
    ran = ((name, {m: s for m, s in each.items() if s.values}) for name, each in _panels(results))
    if panels := {name: methods for name, methods in ran if methods}:
        claims = [claim for each in CLAIMS.values() for claim in each if claim.headline]
        yield "summary", _summary(results)
        yield "headlines", verdicts.table("Headlines", claims, results, types)
        yield "seeds", SeedPlot("Test scores at each seed", panels)
