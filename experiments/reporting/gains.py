"""What more labels have gained a user: a learning curve as tables, a sentence, JSON and a plot."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from experiments.reporting import plots
from experiments.reporting.tables import Cell, Table
from seqtag.formats.highlighting import printable

if TYPE_CHECKING:
    from ssd_tf.labelling.learning_curve_scores import Curve, Estimate, Series

_METRICS = {"f1": "F1", "accuracy": "accuracy"}
_PANELS, _COLUMNS = 12, 3


def _interval(estimate: Estimate, sign: str = "") -> str:
    return f"{estimate.low:{sign}.1f} to {estimate.high:{sign}.1f}"


def overall(curve: Curve) -> Table:
    """The score at each size."""
    pairs = zip(curve.sentences, curve.overall.scores, strict=True)
    rows: list[list[Cell]] = [[size, each.value, _interval(each)] for size, each in pairs]
    return Table("Learning curve", ["sentences", _METRICS[curve.metric], "95% interval"], rows)


def by_type(curve: Curve) -> Table:
    """Each type's F1 at each size, and what the last doubling gained it."""
    rows: list[list[Cell]] = [
        [label, support, *(each.value for each in scores), gain.value, _interval(gain, "+")]
        for label, (scores, gain, support) in curve.by_type.items()
    ]
    sizes = (f"F1 at {size:,}" for size in curve.sentences)
    return Table("By type", ["type", "gold", *sizes, "last gain", "95% interval"], rows)


def verdict(curve: Curve) -> str:
    """What the last doubling gained. It says nothing of sizes that were not tried."""
    gain, (before, after) = curve.overall.gain, curve.sentences[-2:]
    meaning = "that is no clear gain"
    if gain.low > 0:
        meaning = "more labels were still helping"
    elif gain.high < 0:
        meaning = "more labels hurt, so check them with `ssd-tf data audit`"
    return (
        f"The last doubling, from {before:,} to {after:,} sentences, changed "
        f"{_METRICS[curve.metric]} by {gain.value:+.1f} (95% interval {_interval(gain, '+')}): "
        f"{meaning}."
    )


def to_json(curve: Curve) -> dict[str, Any]:
    """All of the curve's figures."""

    def series(each: Series) -> dict[str, Any]:
        scores = [score._asdict() for score in each.scores]
        return {"scores": scores, "gain": each.gain._asdict(), "support": each.support}

    return {
        "metric": curve.metric,
        "sentences": curve.sentences,
        "overall": series(curve.overall),
        "by_type": {label: series(each) for label, each in curve.by_type.items()},
    }


def plot(curve: Curve, file: Path) -> None:
    """A panel for all types together, and one for each of the commonest."""
    panels = [("All types", _METRICS[curve.metric], curve.overall)]
    panels += [(label, "F1", each) for label, each in curve.by_type.items()][: _PANELS - 1]
    figure, grid = plots.panelled(len(panels), _COLUMNS, size=(3.4, 2.5), margin=(0, 0.6))
    for axes in grid[1:]:
        axes.sharey(grid[0])
    for axes, (title, metric, (scores, _, support)) in zip(grid, panels, strict=True):
        colour = "C0" if axes is grid[0] else "C1"
        values, low, high = zip(*scores, strict=True)
        axes.plot(curve.sentences, values, "o-", color=colour, markersize=4)
        axes.fill_between(curve.sentences, low, high, color=colour, alpha=0.2, linewidth=0)
        axes.set_title(f"{printable(title)[:24]} ({support:,} gold)", parse_math=False, fontsize=10)
        axes.set(xscale="log", ylabel=metric)
        axes.set_xticks(curve.sentences, [f"{size:,}" for size in curve.sentences])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.supxlabel("Labelled sentences. Each step is a doubling.", fontsize=10)
    figure.suptitle("Learning curve. Bands show 95% intervals.")
    with warnings.catch_warnings():  # A type may be named in a script that the font lacks.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        plots.save(figure, overall(curve), file)
