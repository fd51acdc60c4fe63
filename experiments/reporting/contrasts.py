"""A weighted sum of runs' scores, and how far the choice of seeds could move it."""

from __future__ import annotations

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from experiments.reporting.results import Metric, RunsBySeed, seeded
from experiments.reporting.tables import half_interval

Term = tuple[float, RunsBySeed]


class SeedNoise(NamedTuple):
    """The standard deviation of one run, and the degrees of freedom of that estimate."""

    deviation: float
    freedom: int


def pooled(cells: Iterable[RunsBySeed], metric: Metric) -> SeedNoise | None:
    """The noise within those cells that have several seeds, if any has."""
    repeated = [
        [metric(result) for result in seeds.values()]
        for seeds in cells
        if len(seeds) > 1 and seeded(seeds)
    ]
    freedom = sum(len(values) - 1 for values in repeated)
    squares = sum((len(values) - 1) * statistics.variance(values) for values in repeated)
    return SeedNoise(math.sqrt(squares / freedom), freedom) if freedom else None


def margin_of_error(terms: Sequence[Term], noise: SeedNoise) -> float:
    """Half the 95% interval of a sum of weighted means. A run that two terms share counts once."""
    weights: dict[int, float] = defaultdict(float)
    for weight, seeds in terms:
        for result in seeds.values():
            weights[id(result)] += weight / len(seeds) if seeded(seeds) else 0
    return half_interval(noise.deviation * math.hypot(*weights.values()), noise.freedom)
