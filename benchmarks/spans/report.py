"""The comparison's result files as tables."""

from __future__ import annotations

import json
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.few_labels import report as few_labels
from benchmarks.manual import cell
from benchmarks.spans import grid
from benchmarks.spans.grid import DEFAULT, GENERAL, NEW_TYPE, PLUS
from experiments.reporting.tables import Cell, Table

Results = dict[tuple[str, str], list[Any]]  # The scores of each sample, by task and system.

# The runs of `benchmarks.few_labels` that had the same sentences, and a small dev set as well.
_EARLIER = {"E-D": ("D", 30), "E-S": ("S", 30), "music": ("crossner_music", 100)}


def read(folder: Path, split: str = "test") -> Results:
    """The results of the runs that are finished."""
    results: Results = defaultdict(list)
    for run in grid.runs():
        if (file := folder / f"{run.name}.json").exists():
            results[run.task, run.system].append(json.loads(file.read_bytes())[split])
    return results


def parts(results: Results, earlier: Path) -> dict[str, str]:
    """The page's generated parts, by name."""
    tables = {
        "few": _few(results, few_labels.read(earlier)),
        "rivals": _rivals(results),
        "none": _none(results),
        "cases": _cases(results),
        "partial": _partial(results),
    }
    return {name: table.markdown_rows() for name, table in tables.items()}


def _few(results: Results, earlier: few_labels.Results) -> Table:
    rows: list[list[Cell]] = []
    for name, task in grid.TASKS.items():
        ours, plus = (_f1(results[name, system]) for system in (DEFAULT, PLUS))
        target, size = _EARLIER.get(name, ("", 0))
        others = [
            [each["test"]["f1"] for each in earlier[target, size, system].values()]
            for system in ("default", "tuned_in_turn")
        ]
        plus = plus or (others[0] if task.source else [])
        size_shown = "all" if task.size == grid.ALL else task.size
        rows.append([task.title, size_shown, cell(ours), cell(plus), cell(others[1])])
        if name == list(grid.CROSSNER)[-1]:
            rows.append(["CrossNER, mean", 100, *(_mean(results, x) for x in (DEFAULT, PLUS)), "–"])
    inner = (
        cell([each["as_written"]["inner_recall"] for each in results["litbank", system]])
        for system in (DEFAULT, PLUS)
    )
    rows.append(["LitBank, inner entities found (%)", 200, *inner, "–"])
    return Table("", ["task", "sentences", "spans", "other default", "fine-tuned"], rows)


def _rivals(results: Results) -> Table:
    titles = {DEFAULT: "ssd-tf", grid.FINE_TUNED: "roberta-base, fine-tuned", grid.SPACY: "spaCy"}
    rows: list[list[Cell]] = [
        [title, *(cell(_f1(results[name, x])) for name in grid.CROSSNER), _mean(results, x)]
        for x, title in titles.items()
    ]
    return Table("", ["system", *grid.CROSSNER, "mean"], rows)


def _none(results: Results) -> Table:
    rows: list[list[Cell]] = []
    for name, task in grid.UNLABELLED.items():
        asked = ", ".join(grid.BROAD.values()) if name in grid.BY_BROAD_NAMES else "its own labels"
        rows.append([task.title, asked, cell(_f1(results[name, GENERAL]))])
        if name == grid.IN_DOCUMENTS.task:
            whole = cell(_f1(results[name, GENERAL], "in_documents"))
            rows.append([f"{task.title}, all of it as documents", asked, whole])
    rows.append(["CrossNER, mean", "its own labels", _mean(results, GENERAL)])
    return Table("", ["text", "types asked for", "F1"], rows)


def _cases(results: Results) -> Table:
    rows: list[list[Cell]] = []
    for name in grid.RECASED:
        for system, title in (DEFAULT, "trained"), (GENERAL, "general"):
            if own := results[name, system]:
                cells = (
                    cell(_f1(own, case), each=False) for case in ("as_written", "lower", "upper")
                )
                rows.append([grid.UNLABELLED[name].title, title, *cells])
    return Table("", ["text", "model", "as written", "lower case", "capitals"], rows)


def _partial(results: Results) -> Table:
    def of_types(runs: Sequence[Any], chosen: Callable[[str], bool]) -> str:
        scores = []
        for run in runs:
            counts = run["as_written"]["right_guessed_wanted"].items()
            own = (map(int, each.split()) for label, each in counts if chosen(label))
            right, guessed, wanted = map(sum, zip(*own, strict=True))
            scores.append(200 * right / (guessed + wanted))
        return cell(scores)

    rows: list[list[Cell]] = [
        [title, cell(_f1(results["music", system]))] for system, title in grid.PARTIAL.items()
    ]
    for system, title in grid.ADAPTED.items():
        rows.append([f"{title}: the others", of_types(results["music", system], NEW_TYPE.__ne__)])
    rows.append([f"and {NEW_TYPE} itself", of_types(results["music", "adapted"], NEW_TYPE.__eq__)])
    return Table("", ["training data, from CrossNER music", "F1"], rows)


def _f1(runs: Sequence[Any], case: str = "as_written") -> list[float]:
    return [run[case]["f1"] for run in runs]


def _mean(results: Results, system: str) -> str:
    each = [_f1(results[name, system]) for name in grid.CROSSNER]
    return f"{statistics.mean(map(statistics.mean, each)):.1f}" if all(each) else "–"
