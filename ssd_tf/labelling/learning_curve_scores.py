"""From the predictions of a learning curve's runs to its scores and their intervals."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from seqtag.evaluation.outcomes import Outcome, have_spans
from seqtag.evaluation.scores import count
from seqtag.text.groups import groups

_RESAMPLES = 2000

Sample = Sequence[Sequence[Outcome]]  # Each size's outcomes, on the same gold.


class Estimate(NamedTuple):
    """A figure in percent, and its 95% interval."""

    value: float
    low: float
    high: float


class Series(NamedTuple):
    """The `scores` at each size, and the `gain` of the last doubling, on `support` gold labels."""

    scores: list[Estimate]
    gain: Estimate
    support: int


class Curve(NamedTuple):
    """The `metric` at each number of `sentences`. `by_type` is F1, commonest type first."""

    metric: str
    sentences: list[int]
    overall: Series
    by_type: dict[str, Series]


def summarise(sentences: list[int], samples: Sequence[Sample], same_gold: bool) -> Curve:
    """Scores of the samples' pooled counts, with a bootstrap over samples and the gold's groups.

    All sizes share each resample, so a gain's interval is that of a paired difference. Unless all
    samples are scored on the `same_gold`, each has its own fold.

    Example:
        >>> from seqtag.evaluation.outcomes import of_tags
        >>> gold = [seqtag.Sentence([name], ["B-PER"]) for name in ("Ada", "Ben")]
        >>> sample = [of_tags(gold, [["O"], ["O"]]), of_tags(gold, [["B-PER"], ["O"]])]
        >>> summarise([10, 20], [sample], True).overall.gain
        Estimate(value=66.66666666666667, low=0.0, high=100.0)
    """
    gold = [outcome for sample in samples[: 1 if same_gold else None] for outcome in sample[0]]
    support = {label: own.wanted for label, own in count((o.wanted, ()) for o in gold).items()}
    types = sorted(support, key=lambda label: (-support[label], label))
    grouped, group_of = groups([outcome.sentence for outcome in gold]), np.empty(len(gold), int)
    for number, members in enumerate(grouped):
        group_of[members] = number
    edges = pairwise(accumulate((len(sample[0]) for sample in samples), initial=0))
    scored = [group_of if same_gold else group_of[first:end] for first, end in edges]
    counts = [_counts(sample, types) for sample in samples]

    def scores(of_samples: np.ndarray, of_groups: np.ndarray) -> np.ndarray:
        totals = sum(
            weight * np.tensordot(of_groups[rows].astype(np.float32), own, 1)
            for weight, rows, own in zip(of_samples, scored, counts, strict=True)
        )
        right, every = np.moveaxis(np.asarray(totals, np.float64), -1, 0)
        found = np.divide(100 * right, every, out=np.full_like(right, np.nan), where=every > 0)
        return np.vstack([found, found[-1] - found[-2]])

    random, shape = np.random.default_rng(0), (len(samples), len(grouped))
    values = scores(*map(np.ones, shape))
    draws = [
        scores(*(np.bincount(random.integers(n, size=n), minlength=n) for n in shape))
        for _ in range(_RESAMPLES)
    ]
    # A resample that lacks a rare type says nothing of it.
    low, high = np.nanpercentile([values, *draws], [2.5, 97.5], axis=0)
    series = []
    for column, wanted in enumerate([sum(support.values()), *(support[label] for label in types)]):
        *each, gain = map(Estimate._make, np.stack([values, low, high], -1)[:, column].tolist())
        series.append(Series(each, gain, wanted))
    metric = "f1" if have_spans(gold) else "accuracy"
    return Curve(metric, sentences, series[0], dict(zip(types, series[1:], strict=True)))


def _counts(sample: Sample, types: list[str]) -> np.ndarray:
    """F1's numerator and denominator, for all types and then each. [sentence, size, type, 2]"""
    columns = {label: [0, column] for column, label in enumerate(types, 1)}
    counts = np.zeros((len(sample[0]), len(sample), 1 + len(types), 2), np.float32)
    for size, outcomes in enumerate(sample):
        for row, outcome in enumerate(outcomes):
            for label, own in count([(outcome.wanted, outcome.found)]).items():
                counts[row, size, columns.get(label, [0])] += own.fraction
    return counts
