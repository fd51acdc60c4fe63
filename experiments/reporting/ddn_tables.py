"""The DDN paper's Tables 2 to 5, and its Figures 2 and 3."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ddn.config import FEATURE_METHODS
from experiments.papers import grids, published
from experiments.reporting.plots import LearningCurves
from experiments.reporting.results import (
    COMPARISON,
    COMPARISON_NOTE,
    Results,
    RunsBySeed,
    comparison,
    correctness,
    main_score,
    oov_accuracy,
    paired,
    score,
)
from experiments.reporting.tables import LEGEND, Cell, PValue, Score, Table
from seqtag.evaluation.significance import mcnemar

_STAND_INS = "Our corpora are not the paper's, so compare the gaps and not the scores."
_TASKS = {
    "pos_tagging": (2, 2, "POS accuracy", published.POS_TAGGING, published.POS_P),
    "chunking": (4, 3, "chunk F1", published.CHUNKING, published.CHUNKING_P),
}


def tables(results: Results) -> Iterator[tuple[str, Table | LearningCurves]]:
    """Those tables and figures that have a run."""
    for command, (table, figure, metric, papers, p_values) in _TASKS.items():
        if not (found := results.of(command)):
            continue
        real = not results.synthetic
        runs = {method: results.with_labels(command, method) for method in FEATURE_METHODS}
        runs = {method: seeds for method, seeds in runs.items() if seeds or method in papers}
        if any(runs.values()):
            title = f"DDN Table {table}: test {metric}"
            yield f"ddn_table{table}", _scores(title, runs, papers if real else {}, table == 2)
            title = f"DDN Table {table + 1}: McNemar's test on tokens, for {metric}"
            yield f"ddn_table{table + 1}", _tests(title, runs, p_values, real)
        sizes = sorted({result["labelled_sentences"] for result in found})
        curves = {
            method: {size: score(results.with_labels(command, method, size)) for size in sizes}
            for method in grids.COMPARED
        }
        if any(s.values for curve in curves.values() for s in curve.values()):
            panels = {f"{found[0]['source']}→{found[0]['target']}": curves}
            yield (
                f"ddn_figure{figure}",
                LearningCurves(
                    f"DDN Figure {figure}", "labelled sentences", f"test {metric}", panels
                ),
            )


def over_crf(runs: Mapping[str, RunsBySeed], method: str, papers: Mapping[str, float]) -> Score:
    """Each seed's margin over the plain CRF, if that has been run, beside the paper's."""
    plain = score(runs["crf"]).mean
    margins = [] if plain is None else [x - plain for x in score(runs[method]).values]
    return Score(margins, round(papers[method] - papers["crf"], 2) if method in papers else None)


def _scores(
    title: str, runs: Mapping[str, RunsBySeed], papers: Mapping[str, float], pos: bool
) -> Table:
    rows = []
    for method, seeds in runs.items():
        figure = score(seeds, papers.get(method))
        paper_oov = published.POS_OOV.get(method) if pos and papers else None
        row: list[Cell] = [method, figure]
        row.append(score(seeds, paper_oov, oov_accuracy))
        row.append(None if method == "crf" else over_crf(runs, method, papers))
        rows.append(
            row + (comparison(runs, "ddn") if method == "ddn" else [None] * len(COMPARISON))
        )
    notes = [LEGEND, _STAND_INS, COMPARISON_NOTE]
    if papers and not pos:
        notes.append(f"The paper also quotes {published.UPC_CHUNKER} for the UPC chunker.")
    header = ["method", "all words" if pos else "F1", "OOV accuracy", "over crf", *COMPARISON]
    return Table(title, header, rows, " ".join(notes))


def _tests(
    title: str, runs: Mapping[str, RunsBySeed], papers: Mapping[tuple[str, str], float], real: bool
) -> Table:
    rows: list[list[Cell]] = []
    for (a, b), paper in papers.items():
        pairs = paired(runs[a], runs[b])
        gaps = Score([main_score(first) - main_score(second) for first, second in pairs])
        p = max((PValue(mcnemar(*map(correctness, pair)).p_value) for pair in pairs), default=None)
        rows.append([f"{a} against {b}", gaps, p, PValue(paper) if real else None])
    note = f"{LEGEND} Our p-value is the largest that any seed gives."
    return Table(title, ["systems", "gap", "p", "paper's p"], rows, note)
