"""The comparison's result files as a table and a plot."""

from __future__ import annotations

import json
import statistics
from collections import defaultdict
from pathlib import Path

from benchmarks.few_labels import grid
from benchmarks.few_labels.grid import BASELINES, SYSTEMS, TARGETS
from experiments.reporting import plots
from experiments.reporting.tables import Cell, Score, Table
from seqtag.system import atomic

START, END = "<!-- few_labels -->\n", "<!-- end -->"
PLOT = "few-labels.png"
_COLUMNS = ("default", *BASELINES)

Scores = dict[tuple[str, int, str], dict[int, float]]  # Test F1 by target, size, system and sample.


def read(folder: Path) -> Scores:
    """The scores of the runs that are finished."""
    scores: Scores = defaultdict(dict)
    for run in grid.runs():
        if (file := folder / f"{run.name}.json").exists():
            result = json.loads(file.read_bytes())
            scores[run.target, run.size, run.system][run.sample] = result["test"]["f1"]
    return scores


def markdown(scores: Scores) -> str:
    """The tables and the plot's link. A mean is given only if all its samples have been run."""
    rows: list[list[Cell]] = []
    others: list[list[Cell]] = []
    leads, planned = [], {(run.target, run.size, run.system) for run in grid.runs()}
    for name, target in TARGETS.items():
        for size in target.sizes:
            cells = {system: scores[name, size, system] for system in SYSTEMS}
            ours, *theirs = means = [_mean(cells[system]) for system in _COLUMNS]
            lead = None if None in means else (ours or 0) - max(mean or 0 for mean in theirs)
            leads += [] if lead is None else [lead]
            shown = "" if lead is None else f"{lead:+.1f}"
            rows.append([target.title, size, *(_cell(cells[each]) for each in _COLUMNS), shown])
            for system in (each for each in SYSTEMS if each not in _COLUMNS):
                if (name, size, system) in planned:
                    others.append([target.title, size, SYSTEMS[system], _cell(cells[system])])
    if leads:
        blanks = [""] * (len(_COLUMNS) + 1)
        rows.append([f"Mean of {len(leads)} rows", *blanks, f"{statistics.mean(leads):+.1f}"])
    header = ["target", "sentences", *(SYSTEMS[each] for each in _COLUMNS), "default's lead"]
    parts = (
        f"![Test F1 against the number of labelled sentences]({PLOT})",
        Table("", header, rows).markdown_rows(),
        Table("", ["target", "sentences", "other system", "F1"], others).markdown_rows(),
    )
    return "\n" + "\n\n".join(parts) + "\n\n"


def curves(scores: Scores) -> plots.LearningCurves:
    """F1 against the number of labelled sentences."""
    panels: dict[str, dict[str, plots.Curve]] = {
        target.title: {
            SYSTEMS[system]: {
                size: Score(list(scores[name, size, system].values())) for size in target.sizes
            }
            for system in _COLUMNS
        }
        for name, target in TARGETS.items()
    }
    return plots.LearningCurves("Few labels", "labelled sentences", "test F1", panels)


def fill(page: Path, scores: Scores) -> None:
    """Rewrites the marked part of `page`, and the plot beside it."""
    before, _, rest = page.read_text("utf-8").partition(START)
    atomic.write_text(page, before + START + markdown(scores) + rest[rest.index(END) :])
    figure = curves(scores)
    if not plots.shows(page.parent / PLOT, figure.table()):
        figure.plot(page.parent / PLOT)


def _mean(samples: dict[int, float]) -> float | None:
    return statistics.mean(samples.values()) if len(samples) == grid.SAMPLES else None


def _cell(samples: dict[int, float]) -> str:
    each = ", ".join(f"{samples[i]:.1f}" if i in samples else "–" for i in range(grid.SAMPLES))
    mean = _mean(samples)
    return "not run" if not samples else f"({each})" if mean is None else f"{mean:.1f} ({each})"
