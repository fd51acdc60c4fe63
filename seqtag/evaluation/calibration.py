"""How far entities' confidences can be trusted, and what a threshold on them gains and loses."""

from __future__ import annotations

import bisect
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from seqtag.evaluation.outcomes import Outcome
from seqtag.evaluation.scores import Counts, Scores, percent

THRESHOLDS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_EDGES = [tenth / 10 for tenth in range(11)]


class Guess(NamedTuple):
    """An entity's confidence, and whether the gold has its exact span and type."""

    confidence: float
    right: bool


def guesses_of(outcomes: Iterable[Outcome]) -> list[Guess]:
    """One for each entity that a tagger found."""
    return [
        Guess(confidence, span in outcome.wanted)
        for outcome in outcomes
        for span, confidence in outcome.found.items()
        if confidence is not None
    ]


def confidence_scores(outcomes: Sequence[Outcome]) -> Scores:
    """Scores the confidences that a tagger gave to its entities.

    Rates are in percent.

    Returns:
        calibration_error: The expected calibration error: the gap between the mean confidence and
            the precision in each bin, averaged over the entities. None if there are no entities.
        reliability: Those bins, each a tenth wide, but for the empty ones.
        thresholds: The scores of the entities whose confidence is at least each of `THRESHOLDS`.
    """
    guesses, wanted = guesses_of(outcomes), sum(len(outcome.wanted) for outcome in outcomes)
    bins = _reliability(guesses)
    gaps = sum(each["entities"] * abs(each["confidence"] - each["precision"]) for each in bins)
    return {
        "calibration_error": gaps / len(guesses) if guesses else None,
        "reliability": bins,
        "thresholds": [_above(least, guesses, wanted) for least in THRESHOLDS],
    }


def _reliability(guesses: Sequence[Guess]) -> list[Scores]:
    bins = defaultdict(list)
    for guess in guesses:  # A bin holds its lower edge, and the last holds 1 as well.
        bins[bisect.bisect_right(_EDGES[1:-1], guess.confidence)].append(guess)
    return [
        {
            "range": _EDGES[i : i + 2],
            "entities": len(held),
            "confidence": 100 * statistics.fmean(guess.confidence for guess in held),
            "precision": percent(sum(guess.right for guess in held), len(held)),
        }
        for i, held in sorted(bins.items())
    ]


def _above(least: float, guesses: Sequence[Guess], gold: int) -> Scores:
    kept = [guess.right for guess in guesses if guess.confidence >= least]
    counts = Counts(sum(kept), len(kept), gold)
    return {"min_confidence": least, "entities": counts.found} | counts.rates()
