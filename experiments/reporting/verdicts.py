"""Whether each of the papers' claims held here, failed, or is within the noise of seeds."""

from __future__ import annotations

import functools
import itertools
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from experiments.papers import probing, published
from experiments.papers.published import Pair
from experiments.reporting import contrasts, ssd_tables
from experiments.reporting.claims import CLAIMS, Claim
from experiments.reporting.contrasts import Term
from experiments.reporting.corpus_tables import TypeMapping
from experiments.reporting.results import (
    Metric,
    Results,
    RunsBySeed,
    main_score,
    oov_accuracy,
    seeded,
)
from experiments.reporting.tables import Cell, Table

NAMES = [f"{paper.lower()}_claims" for paper in CLAIMS]
_NOTE = (
    "Our figure is a mean over the cells that have been run. The figure after ± is half the width "
    "of its 95% confidence interval. That interval comes from the spread between seeds, pooled "
    "over all the experiment's cells that have several, and says nothing of other test sets. A "
    "claim held if the whole interval is on its side, and failed if it is on the other."
)


class Verdict(NamedTuple):
    """A claim's `gap` over the `cells` that have runs. `seeds` is the fewest that any has."""

    gap: float
    error: float | None
    cells: int
    seeds: int

    def word(self, paper: float | None) -> str:
        """What it says of the claim, and of the `paper`'s figure for the gap."""
        if self.error is None:
            return "needs more seeds"
        if self.gap < -self.error:
            return "failed"
        word = "held" if self.gap > self.error else "within noise"
        short = paper is not None and self.gap + self.error < paper
        return f"{word}; short of the paper's gap" if short else word


def judge(claim: Claim, results: Results, types: TypeMapping) -> Verdict | None:
    """The verdict, if any of the claim's cells has been run."""
    methods = [claim.method, *([claim.rival] if claim.rival else [])]
    found = []
    for pair, amount in itertools.product(claim.pairs, claim.amounts):
        metric = _metric(claim, types, pair)
        cell = [_having(metric, _seeds(claim, results, m, pair, amount)) for m in methods]
        if all(cell):
            found.append((cell, metric))
    if not found or (claim.trend and len(found) < 2):
        return None
    weights = [1, -1] if claim.trend else [1 / len(found)] * len(found)
    gap, terms = 0.0, list[Term]()
    for weight, (cell, metric) in zip(weights, found, strict=True):
        for signed, seeds in zip((weight, -weight), cell, strict=False):
            gap += signed * statistics.mean(map(metric, seeds.values()))
            terms.append((signed, seeds))
    # A part of F1 is given the noise of the whole, since its types differ with the direction.
    noisy = main_score if claim.metric in published.TABLE_7 else metric
    noise = contrasts.pooled([_having(noisy, each) for each in results.cells(claim.command)], noisy)
    error = noise and contrasts.margin_of_error(terms, noise)
    counts = [len(seeds) for _, seeds in terms if seeded(seeds)]
    return Verdict(gap, error, len(found), min(counts))


def _seeds(
    claim: Claim, results: Results, method: str, pair: Pair | None, amount: float | None
) -> RunsBySeed:
    if pair is None:
        return results.with_labels(claim.command, method, amount)
    return results.with_share(claim.command, method, pair, amount)


def _having(metric: Metric, seeds: RunsBySeed) -> RunsBySeed:
    """A run may not have been probed, and a test set may have no OOV word."""
    return {seed: result for seed, result in seeds.items() if metric(result) is not None}


def _metric(claim: Claim, types: TypeMapping, pair: Pair | None) -> Metric:
    if pair and claim.metric in published.TABLE_7:
        return functools.partial(ssd_tables.share_of_f1, types, pair, claim.metric)
    if claim.metric in probing.COLUMNS:
        return lambda result: result["probes"] and result["probes"][claim.metric]
    return main_score if claim.metric == "score" else oov_accuracy


def _row(claim: Claim, results: Results, types: TypeMapping) -> list[Cell]:
    verdict, total = judge(claim, results, types), len(claim.pairs) * len(claim.amounts)
    paper = None if claim.paper is None else f"{claim.paper:{'+' if claim.rival else ''}.2f}"
    if verdict is None:
        return [claim.text, claim.where, paper, None, None, "not run"]
    ours = f"{verdict.gap:{'+' if claim.rival else ''}.2f}"
    ours += "" if verdict.error is None else f" ± {verdict.error:.2f}"
    basis = "one seed" if verdict.seeds == 1 else f"{verdict.seeds} seeds"
    basis += f", {verdict.cells} of {total} cells" if total > 1 else ""
    if claim.rival:
        whole = verdict.cells == total
        word = verdict.word(claim.paper) if whole else f"so far: {verdict.word(None)}"
    elif verdict.cells < total:  # An average of some directions says nothing of all of them.
        return [claim.text, claim.where, paper, None, basis, "not run in full"]
    else:
        word = verdict._replace(gap=verdict.gap - (claim.paper or 0)).word(None)
    return [claim.text, claim.where, paper, ours, basis, word]


def table(title: str, claims: Sequence[Claim], results: Results, types: TypeMapping) -> Table:
    """The verdict on each of `claims`."""
    header = ["claim", "from", "paper", "here", "basis", "verdict"]
    return Table(title, header, [_row(claim, results, types) for claim in claims], _NOTE)


def tables(results: Results, types: TypeMapping) -> Iterator[tuple[str, Table]]:
    """A table for each paper that has a run."""
    for name, (paper, claims) in zip(NAMES, CLAIMS.items(), strict=True):
        if any(results.of(claim.command) for claim in claims):
            yield name, table(f"The {paper} paper's claims", claims, results, types)
