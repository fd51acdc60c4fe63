"""A table, and its Markdown, LaTeX and CSV."""

from __future__ import annotations

import csv
import io
import re
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from seqtag.formats.highlighting import printable
from seqtag.formats.sheet import guard

_LATEX = {
    **{letter: "\\" + letter for letter in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"±": r"$\pm$", "→": r"$\to$", "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}"},
}
LEGEND = "Cells are our mean ± standard deviation (seeds), then [the paper's figure]."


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

    def by_seed(self) -> str:
        """Each figure, in the order of the seeds."""
        return ", ".join(f"{value:.2f}" for value in self.values)

    def __str__(self) -> str:
        ours = "" if self.mean is None else f"{self.mean:.2f}"
        ours += "" if self.deviation is None else f" ± {self.deviation:.2f}"
        ours += f" ({len(self.values)})" if self.values else "not run"
        return ours + ("" if self.paper is None else f" [{self.paper:g}]")


class P(float):
    """A p-value, which is shown to two significant digits."""


Cell = Score | str | float | int | None


class Sheet(NamedTuple):
    """`rows` under a `header`, with a `note` on how to read them."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def markdown(self) -> str:
        """A heading, the table, and its note."""
        return f"### {_plain(self.title)}\n\n{self.table()}\n\n{self.note}".rstrip() + "\n"

    def table(self) -> str:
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
                rf"\caption{{{escaped(f'{self.title}. {self.note}'.strip())}}}",
                r"\begin{adjustbox}{max width=\linewidth}",
                rf"\begin{{tabular}}{{{'l' * len(self.header)}}}",
                *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
                r"\end{tabular}\end{adjustbox}\end{table}" + "\n",
            ]
        )

    def csv(self) -> str:
        """Numbers in full, with four columns for each column of scores."""
        columns: list[list[object]] = []
        for name, *cells in zip(self.header, *self.rows, strict=True):
            if not any(isinstance(cell, Score) for cell in cells):
                columns.append([name, *cells])
                continue
            scores = [cell if isinstance(cell, Score) else Score(()) for cell in cells]
            parts = [(s.mean, s.deviation, len(s.values), s.paper) for s in scores]
            for i, part in enumerate(("mean", "sd", "seeds", "paper")):
                columns.append([f"{name} {part}", *(each[i] for each in parts)])
        out = io.StringIO()
        for row in zip(*columns, strict=True):
            cells = [guard(cell) if isinstance(cell, str) else cell for cell in row]
            csv.writer(out, lineterminator="\n").writerow(cells)
        return out.getvalue()


def _text(cell: Cell) -> str:
    if isinstance(cell, P):
        return f"{cell:.2g}" if cell else "below 1e-300"
    if isinstance(cell, int | float):
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:.2f}"
    return "" if cell is None else " ".join(printable(str(cell)).split())


def _plain(text: str) -> str:
    """Text that Markdown shows as it is. An underscore within a word is safe already."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
