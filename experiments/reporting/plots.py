"""Scores against the amount of labelled data, as a plot and as a table."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from experiments.reporting.tables import LEGEND, Score, Table
from seqtag.system import atomic

Curve = Mapping[float, Score]

_SHIFT = 0.015  # Of the axis, between one method's bars and the next one's.


class LearningCurves(NamedTuple):
    """A figure: in each of its `panels`, a curve for each method."""

    title: str
    x_label: str
    y_label: str
    panels: Mapping[str, Mapping[str, Curve]]

    def table(self) -> Table:
        """Its points."""
        methods = list(dict.fromkeys(m for curves in self.panels.values() for m in curves))
        rows = [
            [panel, x, *(curves.get(method, {}).get(x) for method in methods)]
            for panel, curves in self.panels.items()
            for x in sorted({x for curve in curves.values() for x in curve})
        ]
        return Table(f"{self.title}: {self.y_label}", ["", self.x_label, *methods], rows, LEGEND)

    def plot(self, file: Path) -> None:
        """Bars are 95% confidence intervals over seeds. A cross is the paper's figure."""
        figure, panels = panelled(len(self.panels), 3, size=(4.3, 3.6), margin=(0.5, 0))
        colours = {m: f"C{i}" for i, m in enumerate(self.table().header[2:])}
        for axes, (panel, curves) in zip(panels, self.panels.items(), strict=True):
            shifts = _shifts(curves)
            for method, curve in curves.items():
                ours = {x: score for x, score in sorted(curve.items()) if score.values}
                means = [score.mean for score in ours.values()]
                bars = [score.margin or 0 for score in ours.values()]
                if ours:
                    style = {"color": colours[method], "label": method, "capsize": 2, "marker": "."}
                    axes.errorbar([x + shifts[method] for x in ours], means, bars, **style)
                papers = {x: score.paper for x, score in curve.items() if score.paper is not None}
                axes.plot(list(papers), list(papers.values()), "x", color=colours[method])
            if any(s.paper is not None for curve in curves.values() for s in curve.values()):
                axes.plot([], [], "kx", label="the paper")
            # The axis spans the amounts that have not been run, too.
            axes.update_datalim([(x, 0) for each in curves.values() for x in each], updatey=False)
            axes.set(xlabel=self.x_label, ylabel=self.y_label)
            axes.set_title(panel, parse_math=False)
            if axes.get_legend_handles_labels()[0]:
                axes.legend(fontsize=8)
        figure.suptitle(f"{self.title}. Bars show 95% confidence intervals over seeds.")
        save(figure, self.table(), file)


def _shifts(curves: Mapping[str, Curve]) -> dict[str, float]:
    """How far to move each method sideways, so that bars at the same amount do not overlap."""
    xs = sorted({x for curve in curves.values() for x in curve})
    drawn = [method for method, curve in curves.items() if any(s.values for s in curve.values())]
    gaps = [after - before for before, after in pairwise(xs)] or [1.0]
    step = min(_SHIFT * sum(gaps), min(gaps) / (len(drawn) + 1))
    return {method: step * (i - (len(drawn) - 1) / 2) for i, method in enumerate(drawn)}


def panelled(
    count: int, columns: int, size: tuple[float, float], margin: tuple[float, float]
) -> tuple[Any, list[Any]]:
    """A figure and its `count` axes, up to `columns` in a row. Sizes are in inches, width first."""
    from matplotlib.figure import Figure

    columns = min(columns, count)
    rows = math.ceil(count / columns)
    whole = margin[0] + size[0] * columns, margin[1] + size[1] * rows
    figure = Figure(figsize=whole, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def save(figure: Any, table: Table, file: Path) -> None:
    """Writes a PNG that carries the table that it shows, by which a stale one is known."""
    with atomic.replacing(file) as draft:
        figure.savefig(
            draft, format="png", dpi=120, metadata={"Description": table.markdown_rows()}
        )


def shows(file: Path, table: Table) -> bool:
    """Whether `file` is a plot that `save` made of `table`."""
    return _description(file) == table.markdown_rows()


def is_replaceable(file: Path) -> bool:
    """Whether `file` is absent, or a plot that `save` made of any table."""
    return not file.exists() or "|\n|---|" in _description(file)


def _description(file: Path) -> str:
    from PIL import Image

    with contextlib.suppress(OSError), Image.open(file) as image:
        return str(image.info.get("Description", ""))
    return ""
