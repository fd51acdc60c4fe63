"""A table, and its Markdown, LaTeX and CSV."""

from __future__ import annotations

import csv
import io
import math
import re
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from experiments.cli.console import cell_text
from seqtag.formats.sheet import guard

_LATEX = {
    **{letter: "\\" + letter for letter in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"±": r"$\pm$", "→": r"$\to$", "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}"},
}
LEGEND = (
    "A cell gives our mean over seeds, then the number of seeds in parentheses and the paper's "
    "figure in square brackets. The figure after ± is half the width of the mean's 95% confidence "
    "interval, from that cell's own seeds, so a cell with one seed has none."
)


def half_interval(standard_error: float, freedom: int) -> float:
    """Half of Student's 95% confidence interval: what ± means in every table and plot."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975)) * standard_error


class Score(NamedTuple):
    """Our figure at each seed, and the paper's if it has one."""

    values: Sequence[float]
    paper: float | None = None

    @property
    def mean(self) -> float | None:
        return statistics.mean(self.values) if self.values else None

    @property
    def deviation(self) -> float | None:
        return statistics.stdev(self.values) if len(self.values) > 1 else None

    @property
    def margin(self) -> float | None:
        """Half the 95% confidence interval of the mean."""
        if self.deviation is None:
            return None
        return half_interval(self.deviation / math.sqrt(len(self.values)), len(self.values) - 1)

    def by_seed(self) -> str:
        """Each figure, in the order of the seeds."""
        return ", ".join(f"{value:.2f}" for value in self.values)

    def __str__(self) -> str:
        ours = "" if self.mean is None else f"{self.mean:.2f}"
        ours += "" if self.margin is None else f" ± {self.margin:.2f}"
        ours += f" ({len(self.values)})" if self.values else "not run"
        return ours + ("" if self.paper is None else f" [{self.paper:g}]")


class PValue(float):
    """A p-value, which is shown to two significant digits."""


Cell = Score | str | float | int | None


class Table(NamedTuple):
    """`rows` under a `header`, with a `caption` on how to read them."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""

    def markdown(self) -> str:
        """A heading, the table, and its caption."""
        return (
            f"### {_plain(self.title)}\n\n{self.markdown_rows()}\n\n{self.caption}".rstrip() + "\n"
        )

    def markdown_rows(self) -> str:
        """The Markdown table alone."""

        def line(row: Sequence[Cell]) -> str:
            cells = (_text(c) if isinstance(c, Score) else _plain(_text(c)) for c in row)
            return f"| {' | '.join(cells)} |"

        lines = [line(self.header), "|---" * len(self.header) + "|", *map(line, self.rows)]
        return "\n".join(lines)

    def latex(self) -> str:
        """A float that needs the booktabs and adjustbox packages."""

        def escaped(cell: Cell) -> str:
            return "".join(_LATEX.get(letter, letter) for letter in _text(cell))

        head, *body = (" & ".join(map(escaped, row)) + r" \\" for row in (self.header, *self.rows))
        return "\n".join(
            [
                r"% \usepackage{booktabs,adjustbox}",
                r"\begin{table}\centering",
                rf"\caption{{{escaped(f'{self.title}. {self.caption}'.strip())}}}",
                r"\begin{adjustbox}{max width=\linewidth}",
                rf"\begin{{tabular}}{{{'l' * len(self.header)}}}",
                *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
                r"\end{tabular}\end{adjustbox}\end{table}" + "\n",
            ]
        )

    def csv(self) -> str:
        """Numbers in full, with five columns for each column of scores."""
        columns: list[list[object]] = []
        for name, *cells in zip(self.header, *self.rows, strict=True):
            if not any(isinstance(cell, Score) for cell in cells):
                columns.append([name, *cells])
                continue
            scores = [cell if isinstance(cell, Score) else Score(()) for cell in cells]
            parts = [(s.mean, s.deviation, len(s.values), s.paper, s.margin) for s in scores]
            for i, part in enumerate(("mean", "sd", "seeds", "paper", "margin")):
                columns.append([f"{name} {part}", *(each[i] for each in parts)])
        out = io.StringIO()
        for row in zip(*columns, strict=True):
            cells = [guard(cell) if isinstance(cell, str) else cell for cell in row]
            csv.writer(out, lineterminator="\n").writerow(cells)
        return out.getvalue()


def _text(cell: Cell) -> str:
    if isinstance(cell, PValue):
        return f"{cell:.2g}" if cell else "below 1e-300"
    return " ".join(cell_text(cell).split())


def _plain(text: str) -> str:
    """Text that Markdown shows as it is. An underscore within a word is safe already."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
