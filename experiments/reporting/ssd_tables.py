"""SSD's Tables 5, 7, 8 and 9 and its Figure 4, and our tables of its controls."""

from __future__ import annotations

import functools
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence

from experiments.papers import grids, probing, published, transfer
from experiments.papers.grids import Grid
from experiments.papers.latent_views import Points
from experiments.papers.published import Pair
from experiments.reporting.corpus_tables import TypeMapping, common
from experiments.reporting.plots import Curve, LearningCurves
from experiments.reporting.results import (
    COMPARISON,
    COMPARISON_NOTE,
    Result,
    Results,
    RunsBySeed,
    comparison,
    score,
)
from experiments.reporting.tables import LEGEND, Cell, Score, Table

_SCORES = {
    "ssd_table5": ("SSD Table 5: test F1 across domains", published.TABLE_5),
    "ssd_table8": ("SSD Table 8: test F1 across languages", published.TABLE_8),
    "ssd_table9": ("SSD Table 9: test F1 of the ablations", published.TABLE_9),
}
_CONTROLS = {
    "small_target": f"SSD and its controls, with {grids.SMALL:.0%} of the target",
    "primed": "SSD and its controls, on a primed encoder",
}
_GAP = ("ssd's gap", *COMPARISON[2:])
_OURS_NOTE = "{} is our own method. It is not in the paper, and does not count as a baseline."


def _name(pair: Pair) -> str:
    return "→".join(pair)


def _cells(results: Results, grid: Grid) -> dict[Pair, dict[str, RunsBySeed]]:
    """Each direction's runs by method, at the paper's share of the target; or none at all."""
    pairs = results.pairs(grid.command, grid.pairs)
    cells = {pair: results.by_method(grid, pair) for pair in pairs}
    return cells if any(any(methods.values()) for methods in cells.values()) else {}


def tables(results: Results, types: TypeMapping) -> Iterator[tuple[str, Table | LearningCurves]]:
    """Those tables and figures that have a run."""
    for name, (title, papers) in _SCORES.items():
        if cells := _cells(results, grids.TABLES[name][0]):
            yield name, _scores(title, cells, papers)
    if cells := _cells(results, grids.TABLES["ssd_table7"][0]):
        yield "ssd_table7", _by_kind(cells, types)
    if figure := _figure_4(results):
        yield "ssd_figure4", figure
    if (table := _disentanglement(results)).rows:
        yield "disentanglement", table
    for name, title in _CONTROLS.items():
        if (table := _controls(results, title, grids.TABLES[name])).rows:
            yield name, table


def _scores(
    title: str,
    cells: Mapping[Pair, Mapping[str, RunsBySeed]],
    papers: Mapping[Pair, Mapping[str, float]],
) -> Table:
    shown = list(next(iter(cells.values())))
    theirs = [method for method in shown if method != grids.OURS]
    ours = [method for method in shown if method == grids.OURS]
    rows: list[list[Cell]] = [
        [
            _name(pair),
            *(score(row[method], papers.get(pair, {}).get(method)) for method in theirs),
            *comparison({method: row[method] for method in theirs}, "ssd"),
            *(score(row[method]) for method in ours),
        ]
        for pair, row in cells.items()
    ]
    if papers.keys() <= cells.keys():

        def average(method: str) -> Score:
            printed = [row[method] for row in papers.values() if method in row]
            return _average([cells[pair][method] for pair in papers], printed)

        gaps = [None] * len(COMPARISON)
        rows.append(["average", *map(average, theirs), *gaps, *map(average, ours)])
    header = ["direction", *theirs, *COMPARISON, *(f"{method} (ours)" for method in ours)]
    notes = [LEGEND, COMPARISON_NOTE, *(_OURS_NOTE.format(method) for method in ours)]
    return Table(title, header, rows, " ".join(notes))


def _average(directions: Sequence[RunsBySeed], papers: Sequence[float]) -> Score:
    """The mean of the cells, as the claims take it, with the spread of the seeds that all have."""
    seeds = sorted(set.intersection(*(set(runs) for runs in directions)))
    means = [statistics.mean(runs[seed]["test"]["f1"] for runs in directions) for seed in seeds]
    if means:
        whole = statistics.mean(statistics.mean(score(runs).values) for runs in directions)
        means = [whole + each - statistics.mean(means) for each in means]
    return Score(means, round(statistics.mean(papers), 2) if papers else None)


def share_of_f1(types: TypeMapping, pair: Pair, kind: str, result: Result) -> float:
    """The part of test F1 that the entities found of the "common" or "other" types make up."""
    labels = common(types, *pair)
    found = {label: r["recall"] * r["support"] for label, r in result["test"]["by_type"].items()}
    part = sum(count for label, count in found.items() if (label in labels) == (kind == "common"))
    return float(result["test"]["f1"] * part / sum(found.values())) if part else 0.0


def _by_kind(cells: Mapping[Pair, Mapping[str, RunsBySeed]], types: TypeMapping) -> Table:
    columns = [
        (kind, method) for kind in published.TABLE_7 for method in next(iter(cells.values()))
    ]
    rows: list[list[Cell]] = [
        [
            _name(pair),
            *(
                score(
                    row[method],
                    published.TABLE_7[kind].get(pair, {}).get(method),
                    functools.partial(share_of_f1, types, pair, kind),
                )
                for kind, method in columns
            ),
        ]
        for pair, row in cells.items()
    ]
    note = (
        f"{LEGEND} F1 is twice the number of entities found, divided by the number of gold and "
        "predicted ones. Splitting the entities found by their type gives two parts that add up to "
        "F1. The paper does not say how it split them, so compare the sums and not the parts."
    )
    header = ["direction", *(f"{method}, {kind}" for kind, method in columns)]
    return Table("SSD Table 7: test F1 from common and from other types", header, rows, note)


def _figure_4(results: Results) -> LearningCurves | None:
    """The paper's panels, and any other direction that was itself run with another share."""
    panels = {}
    for grid in grids.TABLES["ssd_figure4"]:
        papers_share = transfer.EXPERIMENTS[grid.command].papers_share
        runs = [result for result in results.of(grid.command) if result["method"] in grid.methods]
        varied = {
            (result["source"], result["target"])
            for result in runs
            if result["target_fraction"] != papers_share(result["target"])
        }
        for pair in results.pairs(grid.command, grid.pairs) if varied else ():
            if pair in varied or pair in grid.pairs:
                shares = {r["target_fraction"] for r in runs if r["target"] == pair[1]}
                shares.update(grids.FRACTIONS if pair in grid.pairs else ())
                panels[_name(pair)] = {
                    m: _curve(results, grid, m, pair, shares) for m in grid.methods
                }
    x_label = "% of the target's training set"
    return LearningCurves("SSD Figure 4", x_label, "test F1", panels) if panels else None


def _curve(results: Results, grid: Grid, method: str, pair: Pair, shares: Iterable[float]) -> Curve:
    paper = transfer.EXPERIMENTS[grid.command].papers_f1
    return {
        100 * x: score(results.with_share(grid.command, method, pair, x), paper(pair, method, x))
        for x in shares
    }


def _probed(results: Results) -> Iterator[tuple[Pair, dict[str, RunsBySeed]]]:
    for grid in grids.TABLES["disentanglement"]:
        for pair, row in _cells(results, grid).items():
            if any(result["probes"] for seeds in row.values() for result in seeds.values()):
                yield pair, row


def _ssds_gap(row: Mapping[str, RunsBySeed], method: str) -> list[Cell]:
    return comparison({name: row[name] for name in ("ssd", method)}, "ssd")[1:]


def _disentanglement(results: Results) -> Table:
    rows: list[list[Cell]] = []
    for pair, row in _probed(results):
        for method, seeds in row.items():
            found = [result["probes"] for result in seeds.values() if result["probes"]]
            probes = [Score([p[key] for p in found]) if found else None for key in probing.COLUMNS]
            figure = score(seeds, published.ssd_f1(*pair, method))
            rows.append([_name(pair), method, figure, *probes, *_ssds_gap(row, method)])
    header = ["direction", "method", "test F1", *probing.COLUMNS.values(), *_GAP]
    note = f"{LEGEND} A probe that guesses scores 50%. I(z;v) is a lower bound."
    return Table("Disentanglement: fresh probes on the dev sets", header, rows, note)


def _controls(results: Results, title: str, wanted: Sequence[Grid]) -> Table:
    rows: list[list[Cell]] = []
    for grid in (each for each in wanted if results.primed or not each.primed):
        for pair in results.pairs(grid.command, ()) if results.synthetic else grid.pairs:
            row = results.by_method(grid, pair)
            for method, seeds in row.items() if any(row.values()) else ():
                f1 = score(seeds)
                rows.append([_name(pair), method, f1, f1.by_seed(), *_ssds_gap(row, method)])
    return Table(title, ["direction", "method", "test F1", "by seed", *_GAP], rows, LEGEND)


def latent_points(results: Results) -> dict[str, Points]:
    """The latents of each probed method's first seed."""
    points: dict[str, Points] = {}
    for pair, row in _probed(results):
        for method, seeds in row.items():
            for result in filter(lambda result: result["probes"], seeds.values()):
                points.setdefault(f"{_name(pair)}, {method}", result["probes"]["points"])
    return points
