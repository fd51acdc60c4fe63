"""The comparison's result files as a table and a plot."""

from __future__ import annotations

import json
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks import manual
from benchmarks.few_labels import grid
from benchmarks.few_labels.grid import BASELINES, FINE_TUNED, SYSTEMS, TARGETS
from experiments.reporting import plots
from experiments.reporting.tables import Cell, Score, Table

PLOT = "few-labels.png"
_COLUMNS = ("default", *BASELINES)

Results = dict[tuple[str, int, str], dict[int, Any]]  # By target, size, system and sample.


def read(folder: Path) -> Results:
    """The results of the runs that are finished."""
    results: Results = defaultdict(dict)
    for run in grid.runs():
        if (file := folder / f"{run.name}.json").exists():
            results[run.target, run.size, run.system][run.sample] = json.loads(file.read_bytes())
    return results


def parts(results: Results) -> dict[str, str]:
    """The page's generated parts, by name. A mean is given only once all its samples are run."""
    plot = f"![Test F1 against the number of labelled sentences]({PLOT})"
    return {
        "few_labels": f"{plot}\n\n{_baselines(results).markdown_rows()}",
        "fine_tuning": _fine_tuning(results).markdown_rows(),
        "large": _large(results).markdown_rows(),
    }


def _baselines(results: Results) -> Table:
    rows: list[list[Cell]] = []
    leads = []
    for name, target in TARGETS.items():
        for size in target.sizes:
            cells = [_f1(results[name, size, system]) for system in _COLUMNS]
            ours, *theirs = means = list(map(_mean, cells))
            lead = None if None in means else (ours or 0) - max(mean or 0 for mean in theirs)
            leads += [] if lead is None else [lead]
            shown = "" if lead is None else f"{lead:+.1f}"
            rows.append([target.title, size, *map(_cell, cells), shown])
            for system, title in grid.VARIANTS.items():
                if own := _f1(results[name, size, system]):
                    rows.append([f"{target.title}, {title}", size, _cell(own), *[""] * len(cells)])
    if leads:
        blanks = [""] * (len(_COLUMNS) + 1)
        rows.append([f"Mean of {len(leads)} leads", *blanks, f"{statistics.mean(leads):+.1f}"])
    header = ["target", "sentences", *(SYSTEMS[each] for each in _COLUMNS), "its lead"]
    return Table("", header, rows)


def _fine_tuning(results: Results) -> Table:
    rows: list[list[Cell]] = []
    for name, size, _, _ in (run for run in grid.runs() if run.system == grid.COLD):
        row: list[Cell] = [TARGETS[name].title, size]
        for scored, timed in (("default", grid.COLD), *zip(FINE_TUNED, FINE_TUNED, strict=True)):
            first = results[name, size, timed].get(0)
            seconds = f"{first['cpu_seconds']:,.0f}" if first else ""
            row += [_cell(_f1(results[name, size, scored])), seconds]
        rows.append(row)
    titles = (each for system in ("default", *FINE_TUNED) for each in (SYSTEMS[system], "CPU s"))
    return Table("", ["target", "sentences", *titles], rows)


def _large(results: Results) -> Table:
    scores = [[_f1(results[name, 100, each]) for each in grid.LARGE_SYSTEMS] for name in grid.LARGE]
    rows: list[list[Cell]] = [
        [target.title, *map(_cell, own)]
        for target, own in zip(grid.LARGE.values(), scores, strict=True)
    ]
    means = ([_mean(cell) for cell in column] for column in zip(*scores, strict=True))
    shown = ("" if None in own else f"{statistics.mean(filter(None, own)):.1f}" for own in means)
    return Table(
        "", ["domain", *(SYSTEMS[x] for x in grid.LARGE_SYSTEMS)], [*rows, ["mean", *shown]]
    )


def curves(results: Results) -> plots.LearningCurves:
    """F1 against the number of labelled sentences."""
    panels: dict[str, dict[str, plots.Curve]] = {
        target.title: {
            SYSTEMS[system]: {
                size: Score(list(_f1(results[name, size, system]).values()))
                for size in target.sizes
            }
            for system in _COLUMNS
        }
        for name, target in TARGETS.items()
    }
    return plots.LearningCurves("Few labels", "labelled sentences", "test F1", panels)


def fill(page: Path, results: Results) -> None:
    """Rewrites the marked parts of `page`, and the plot beside it."""
    manual.fill(page, parts(results))
    figure = curves(results)
    if not plots.shows(page.parent / PLOT, figure.table()):
        figure.plot(page.parent / PLOT)


def _f1(samples: dict[int, Any]) -> dict[int, float]:
    return {number: result["test"]["f1"] for number, result in samples.items()}


def _mean(samples: dict[int, float]) -> float | None:
    return statistics.mean(samples.values()) if len(samples) == grid.SAMPLES else None


def _cell(samples: dict[int, float]) -> str:
    each = ", ".join(f"{samples[i]:.1f}" if i in samples else "–" for i in range(grid.SAMPLES))
    mean = _mean(samples)
    return "not run" if not samples else f"({each})" if mean is None else f"{mean:.1f} ({each})"
