"""From the predictions of a learning curve's runs to its scores and their intervals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqtag.evaluation.scores import Tags, is_span_task
from seqtag.text import schemes
from seqtag.text.schemes import Span

_RESAMPLES = 2000


class Trial(NamedTuple):
    """The numbers of the gold sentences that a sample is `scored` on, and each size's tags."""

    scored: Sequence[int]
    predicted: Sequence[Tags]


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


def summarise(sentences: list[int], gold: Tags, trials: Sequence[Trial]) -> Curve:
    """Scores of the trials' pooled counts, with a bootstrap over both trials and gold sentences.

    All sizes share each resample, so a gain's interval is that of a paired difference.

    Example:
        >>> trial = Trial([0, 1], [[["O"], ["O"]], [["B-PER"], ["O"]]])
        >>> summarise([10, 20], [["B-PER"], ["B-PER"]], [trial]).overall.gain
        Estimate(value=66.66666666666667, low=0.0, high=100.0)
    """
    has_spans = is_span_task(gold)
    wanted = [_labels(tags, has_spans) for tags in gold]
    support = Counter(span.label for spans in wanted for span in spans)
    types = sorted(support, key=lambda label: (-support[label], label))
    scored = [np.array(trial.scored) for trial in trials]
    counts = [_counts(trial, wanted, types, has_spans) for trial in trials]

    def scores(of_trials: np.ndarray, of_sentences: np.ndarray) -> np.ndarray:
        totals = sum(
            weight * np.tensordot(of_sentences[rows].astype(np.float32), own, 1)
            for weight, rows, own in zip(of_trials, scored, counts, strict=True)
        )
        right, every = np.moveaxis(np.asarray(totals, np.float64), -1, 0)
        found = np.divide(100 * right, every, out=np.full_like(right, np.nan), where=every > 0)
        return np.vstack([found, found[-1] - found[-2]])

    random, shape = np.random.default_rng(0), (len(trials), len(gold))
    values = scores(*map(np.ones, shape))
    draws = [
        scores(*(np.bincount(random.integers(n, size=n), minlength=n) for n in shape))
        for _ in range(_RESAMPLES)
    ]
    # A resample that lacks a rare type says nothing of it.
    low, high = np.nanpercentile([values, *draws], [2.5, 97.5], axis=0)
    series = []
    for column, count in enumerate([support.total(), *(support[label] for label in types)]):
        *each, gain = map(Estimate._make, np.stack([values, low, high], -1)[:, column].tolist())
        series.append(Series(each, gain, count))
    metric = "f1" if has_spans else "accuracy"
    return Curve(metric, sentences, series[0], dict(zip(types, series[1:], strict=True)))


def _labels(tags: Sequence[str], has_spans: bool) -> set[Span]:
    """With each token as a span, F1 over all types is accuracy."""
    return set(
        schemes.spans(tags) if has_spans else (Span(t, i, i + 1) for i, t in enumerate(tags))
    )


def _counts(trial: Trial, gold: list[set[Span]], types: list[str], has_spans: bool) -> np.ndarray:
    """F1's numerator and denominator, for all types and then each. [sentence, size, type, 2]"""
    columns = {label: [0, column] for column, label in enumerate(types, 1)}
    counts = np.zeros((len(trial.scored), len(trial.predicted), 1 + len(types), 2), np.float32)
    for size, predicted in enumerate(trial.predicted):
        for row, (number, tags) in enumerate(zip(trial.scored, predicted, strict=True)):
            wanted, found = gold[number], _labels(tags, has_spans)
            for span in wanted | found:
                share = (2, 2) if span in wanted and span in found else (0, 1)
                counts[row, size, columns.get(span.label, [0])] += share
    return counts
