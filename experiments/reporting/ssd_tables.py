"""SSD's Tables 5, 7, 8 and 9 and its Figure 4, and our tables of its controls."""

from __future__ import annotations

import functools
import statistics
from collections.abc import Collection, Iterator, Mapping, Sequence

from experiments import cross_domain, cross_lingual, probe
from experiments.papers import grids, published
from experiments.papers.grids import Grid
from experiments.papers.latent_views import Points
from experiments.papers.published import Pair
from experiments.reporting.corpus_tables import Types, common
from experiments.reporting.plots import Curves
from experiments.reporting.results import (
    COMPARISON,
    COMPARISON_NOTE,
    Result,
    Results,
    Seeds,
    comparison,
    score,
)
from experiments.reporting.sheets import LEGEND, Cell, Score, Sheet

_SETTINGS = {each.SETTING.command: each.SETTING for each in (cross_domain, cross_lingual)}
_SCORES = {
    "ssd_table5": ("SSD Table 5: test F1 across domains", published.TABLE_5),
    "ssd_table8": ("SSD Table 8: test F1 across languages", published.TABLE_8),
    "ssd_table9": ("SSD Table 9: test F1 of the ablations", published.TABLE_9),
}
_GAP = ("ssd's gap", *COMPARISON[2:])


def _name(pair: Pair) -> str:
    return "→".join(pair)


def _usual_fraction(command: str, pair: Pair) -> float:
    """The share of the target that the paper's tables use."""
    return _SETTINGS[command].fractions.get(pair[1], 1.0)


def with_share(
    results: Results, command: str, method: str, pair: Pair, share: float | None = None
) -> Seeds:
    """A direction's runs with that `share` of the target, or else with the paper's."""
    share = share or _usual_fraction(command, pair)
    return results.seeds(command, method, pair, target_fraction=share)


def _cells(results: Results, grid: Grid) -> dict[Pair, dict[str, Seeds]]:
    """Each direction's runs by method, at the paper's share of the target; or none at all."""
    cells = {
        pair: {method: with_share(results, grid.command, method, pair) for method in grid.methods}
        for pair in results.pairs(grid.command, grid.pairs)
    }
    return cells if any(any(methods.values()) for methods in cells.values()) else {}


def sheets(results: Results, types: Types) -> Iterator[tuple[str, Sheet | Curves]]:
    """Those tables and figures that have a run."""
    for name, (title, papers) in _SCORES.items():
        if cells := _cells(results, grids.TABLES[name][0]):
            yield name, _scores(title, cells, papers)
    if cells := _cells(results, grids.TABLES["ssd_table7"][0]):
        yield "ssd_table7", _by_kind(cells, types)
    if (figure := _figure(results)).panels:
        yield "ssd_figure4", figure
    if (sheet := _disentanglement(results)).rows:
        yield "disentanglement", sheet
    if (sheet := _small_target(results)).rows:
        yield "small_target", sheet


def _scores(
    title: str,
    cells: Mapping[Pair, Mapping[str, Seeds]],
    papers: Mapping[Pair, Mapping[str, float]],
) -> Sheet:
    methods = list(next(iter(cells.values())))
    rows: list[list[Cell]] = [
        [
            _name(pair),
            *(score(row[method], papers.get(pair, {}).get(method)) for method in methods),
            *comparison(row, "ssd"),
        ]
        for pair, row in cells.items()
    ]
    if papers.keys() <= cells.keys():
        averages = [
            _average([cells[p][m] for p in papers], [r[m] for r in papers.values()])
            for m in methods
        ]
        rows.append(["average", *averages, *[None] * len(COMPARISON)])
    return Sheet(title, ["direction", *methods, *COMPARISON], rows, f"{LEGEND} {COMPARISON_NOTE}")


def _average(directions: Sequence[Seeds], papers: Sequence[float]) -> Score:
    """The mean of the cells, as the claims take it, with the spread of the seeds that all have."""
    seeds = sorted(set.intersection(*(set(runs) for runs in directions)))
    means = [statistics.mean(runs[seed]["test"]["f1"] for runs in directions) for seed in seeds]
    if means:
        whole = statistics.mean(statistics.mean(score(runs, None).values) for runs in directions)
        means = [whole + each - statistics.mean(means) for each in means]
    return Score(means, round(statistics.mean(papers), 2))


def share_of_f1(labels: Collection[str], within: bool, result: Result) -> float:
    """The part of test F1 that the entities found of `labels`, or of the other types, make up."""
    found = {label: r["recall"] * r["support"] for label, r in result["test"]["by_type"].items()}
    part = sum(count for label, count in found.items() if (label in labels) == within)
    return float(result["test"]["f1"] * part / sum(found.values())) if part else 0.0


def _by_kind(cells: Mapping[Pair, Mapping[str, Seeds]], types: Types) -> Sheet:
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
                    functools.partial(share_of_f1, common(types, *pair), kind == "common"),
                )
                for kind, method in columns
            ),
        ]
        for pair, row in cells.items()
    ]
    note = (
        f"{LEGEND} F1 is twice the entities found, over the gold and predicted ones. Splitting "
        "those found by type gives two parts that add up to it. The paper does not give its split, "
        "and it is not that of its Table 6, so compare the sums."
    )
    header = ["direction", *(f"{method}, {kind}" for kind, method in columns)]
    return Sheet("SSD Table 7: test F1 from common and from other types", header, rows, note)


def _figure(results: Results) -> Curves:
    panels = {}
    for grid in grids.TABLES["ssd_figure4"]:
        for pair in results.pairs(grid.command, grid.pairs):
            own = (result for result in results.of(grid.command) if result["target"] == pair[1])
            fractions = sorted({result["target_fraction"] for result in own})
            curves = {
                method: {
                    100 * x: score(
                        with_share(results, grid.command, method, pair, x),
                        published.ssd_f1(*pair, method)
                        if x == _usual_fraction(grid.command, pair)
                        else None,
                    )
                    for x in fractions
                }
                for method in grid.methods
            }
            drawn = any(s.values for curve in curves.values() for s in curve.values())
            if drawn and set(fractions) != {_usual_fraction(grid.command, pair)}:
                panels[_name(pair)] = curves
    return Curves("SSD Figure 4", "% of the target's training set", "test F1", panels)


def _probed(results: Results) -> Iterator[tuple[Pair, dict[str, Seeds]]]:
    for grid in grids.TABLES["disentanglement"]:
        for pair, row in _cells(results, grid).items():
            if any(result["probes"] for seeds in row.values() for result in seeds.values()):
                yield pair, row


def _ssds_gap(row: Mapping[str, Seeds], method: str) -> list[Cell]:
    return comparison({name: row[name] for name in ("ssd", method)}, "ssd")[1:]


def _disentanglement(results: Results) -> Sheet:
    rows: list[list[Cell]] = []
    for pair, row in _probed(results):
        for method, seeds in row.items():
            found = [result["probes"] for result in seeds.values() if result["probes"]]
            probes = [Score([p[key] for p in found]) if found else None for key in probe.COLUMNS]
            figure = score(seeds, published.ssd_f1(*pair, method))
            rows.append([_name(pair), method, figure, *probes, *_ssds_gap(row, method)])
    header = ["direction", "method", "test F1", *probe.COLUMNS.values(), *_GAP]
    note = f"{LEGEND} A probe's chance is 50%, and I(z;v) is a lower bound."
    return Sheet("Disentanglement: fresh probes on the dev sets", header, rows, note)


def _small_target(results: Results) -> Sheet:
    [grid] = grids.TABLES["small_target"]
    rows: list[list[Cell]] = []
    for pair in results.pairs(grid.command, ()) if results.synthetic else grid.pairs:
        row = {m: with_share(results, grid.command, m, pair, grid.share) for m in grid.methods}
        for method, seeds in row.items() if any(row.values()) else ():
            f1 = score(seeds, None)
            rows.append([_name(pair), method, f1, f1.by_seed(), *_ssds_gap(row, method)])
    header = ["direction", "method", "test F1", "by seed", *_GAP]
    return Sheet(
        f"SSD and its controls, with {grids.SMALL:.0%} of the target", header, rows, LEGEND
    )


def latent_points(results: Results) -> dict[str, Points]:
    """The latents of each probed method's first seed."""
    points: dict[str, Points] = {}
    for pair, row in _probed(results):
        for method, seeds in row.items():
            for result in filter(lambda result: result["probes"], seeds.values()):
                points.setdefault(f"{_name(pair)}, {method}", result["probes"]["points"])
    return points
