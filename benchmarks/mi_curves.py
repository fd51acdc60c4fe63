"""The critics' estimates of MI during training: read from a run's log, and drawn for the manual."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from experiments.reporting import plots
from experiments.reporting.tables import Cell, Table

TAGS = ("mi/z_v", "mi/z_reconstruction", "mi/v_reconstruction")
_POINTS_IN_MEAN = 5

Curves = Mapping[str, Sequence[Sequence[float]]]  # Pairs of a step and a value, by tag.


def read(log_dir: Path) -> Curves:
    """The run's curves, each thinned to the means of a few points. A run may have none."""
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(str(log_dir), size_guidance={"scalars": 0}).Reload()
    curves = {}
    for tag in (tag for tag in TAGS if tag in events.Tags()["scalars"]):
        points = events.Scalars(tag)
        groups = (points[i : i + _POINTS_IN_MEAN] for i in range(0, len(points), _POINTS_IN_MEAN))
        curves[tag] = [
            (group[-1].step, round(float(np.mean([point.value for point in group])), 2))
            for group in groups
        ]
    return curves


def table(runs: Mapping[str, Sequence[Curves]]) -> Table:
    """Where the curves of each method's runs end."""
    rows: list[list[Cell]] = [
        [method, *(curves[tag][-1][1] for tag in TAGS)]
        for method, each in runs.items()
        for curves in each
    ]
    return Table("", ["method", *TAGS], rows)


def plot(runs: Mapping[str, Sequence[Curves]], file: Path) -> None:
    """A panel for each estimate, a colour for each method, and a line for each run."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.2), layout="constrained")
    panels: Any = figure.subplots(1, len(TAGS), sharey=True)
    keys = {}
    for axes, tag in zip(panels, TAGS, strict=True):
        for i, (method, each) in enumerate(runs.items()):
            for curves in each:
                [keys[method]] = axes.plot(*np.transpose(curves[tag]), color=f"C{i}", alpha=0.6)
        axes.set(title=tag, xlabel="step")
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("nats")
    panels[0].legend(keys.values(), keys)
    plots.save(figure, table(runs), file)
