"""How sure a score is, and whether two systems differ."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqtag.evaluation.correctness import Correctness
from seqtag.evaluation.outcomes import Outcome
from seqtag.text.groups import groups

_RESAMPLES = 2000


class McNemar(NamedTuple):
    """How many tokens only the first, or only the second, system got right."""

    only_first: int
    only_second: int
    p_value: float


def mcnemar(first: Correctness, second: Correctness) -> McNemar:
    """The exact two-sided test on tokens (Gillick and Cox, 1989), as the DDN paper uses."""
    only_first = int((first.tokens & ~second.tokens).sum())
    only_second = int((second.tokens & ~first.tokens).sum())
    # The binomial tail, without SciPy, which the installation for exported models lacks.
    trials, k = only_first + only_second, np.arange(min(only_first, only_second))
    log_ways = np.cumsum(np.r_[0.0, np.log((trials - k) / (k + 1))])
    tail = np.exp(log_ways - trials * np.log(2)).sum()
    return McNemar(only_first, only_second, min(1.0, 2 * float(tail)))


def bootstrap_interval(outcomes: Sequence[Outcome]) -> tuple[float, float]:
    """The central 95% of F1, or of accuracy, as the sentences' `groups` are resampled."""
    counts, random = _by_group(outcomes), np.random.default_rng(0)
    draws = (random.integers(len(counts), size=len(counts)) for _ in range(_RESAMPLES))
    low, high = np.percentile([_ratio(counts[rows].sum(axis=0)) for rows in draws], [2.5, 97.5])
    return float(low), float(high)


def randomisation_test(first: Sequence[Outcome], second: Sequence[Outcome]) -> float:
    """The two-sided p-value of the gap in F1 or accuracy, by swapping `groups` (Yeh, 2000)."""
    return randomisation_of(_by_group(first), _by_group(second))


def randomisation_of(a: np.ndarray, b: np.ndarray) -> float:
    """`randomisation_test`, from each system's numerator and denominator for each unit. [N, 2]"""
    total_a, total_b = a.sum(axis=0), b.sum(axis=0)
    differences = (a - b)[(a != b).any(axis=1)]
    observed, random = abs(_ratio(total_a) - _ratio(total_b)), np.random.default_rng(0)
    as_large = 0
    for _ in range(_RESAMPLES):
        moved = random.integers(2, size=len(differences)) @ differences
        as_large += abs(_ratio(total_a - moved) - _ratio(total_b + moved)) >= observed - 1e-9
    return (as_large + 1) / (_RESAMPLES + 1)


def _by_group(outcomes: Sequence[Outcome]) -> np.ndarray:
    counts = Correctness.of(outcomes).sentences
    return np.array([counts[rows].sum(axis=0) for rows in groups([o.sentence for o in outcomes])])


def _ratio(totals: np.ndarray) -> float:
    return float(100 * totals[0] / totals[1]) if totals[1] else 0.0
