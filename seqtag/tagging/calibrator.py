"""The curve from a CRF's probability of an entity to the chance that the entity is right."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

_NEAREST = 1e-9  # To 0 and 1. Rounding decides a probability that is nearer.
_LEAST_SLOPE = 0.05
_PRIOR_DEVIATIONS = (0.4, 0.8)  # Of the slope and the intercept, around a curve that does nothing.
_CHANCE_GAIN = 2.0  # In log likelihood. Fitting two numbers to noise gains 1 on average.


class Calibrator(NamedTuple):
    """A rising straight line in log odds (Platt scaling), so entities keep their order."""

    slope: float
    intercept: float

    def __call__(self, probability: float) -> float:
        return (1 + math.tanh((self.slope * _log_odds(probability) + self.intercept) / 2)) / 2

    @classmethod
    def fit(cls, guesses: Sequence[tuple[float, float]]) -> Calibrator | None:
        """The curve for entities' raw probabilities and whether, or how probably, each is right.

        The most probable curve under a normal prior is shrunk towards no change, by the share of
        its gain that chance could give, as James and Stein do. If that is all, there is no curve.
        """
        import numpy as np
        from scipy import optimize, special

        if not guesses:
            return None
        inputs = np.array([(_log_odds(probability), 1.0) for probability, _ in guesses])
        right = np.array([is_right for _, is_right in guesses], float)
        unchanged, variances = np.array([1.0, 0.0]), np.square(_PRIOR_DEVIATIONS)

        def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
            odds, pull = inputs @ line, (line - unchanged) / variances
            value = np.sum(np.logaddexp(0, odds) - right * odds) + pull @ (line - unchanged) / 2
            return value, (special.expit(odds) - right) @ inputs + pull

        bounds = (_LEAST_SLOPE, None), (None, None)
        best = optimize.minimize(loss, unchanged, jac=True, bounds=bounds)
        gain = loss(unchanged)[0] - best.fun
        if gain <= _CHANCE_GAIN:
            return None
        return cls(*(best.x + (unchanged - best.x) * _CHANCE_GAIN / gain).tolist())


def _log_odds(probability: float) -> float:
    held = min(max(probability, _NEAREST), 1 - _NEAREST)
    return math.log(held / (1 - held))
