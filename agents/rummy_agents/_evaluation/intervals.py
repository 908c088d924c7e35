"""Intervals: over deals from running sums, so that memory does not grow with them, and over runs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import stdtrit

Interval = tuple[float, float]

_RESAMPLES = 10_000
_Z95 = 1.96


class Ratio:
    """The ratio of two totals over independent deals, such as points over hands."""

    def __init__(self, lowest: float, highest: float) -> None:
        """The limits are what the ratio can be at all. They are the interval of a single deal."""
        self._limits = lowest, highest
        self.deals = 0
        self._sums = np.zeros(2)
        self._products = np.zeros((2, 2))

    def add(self, numerators: Any, denominators: Any) -> None:
        pairs = np.array(np.broadcast_arrays(numerators, denominators), np.float64)
        self.deals += pairs.shape[1]
        self._sums += pairs.sum(axis=1)
        self._products += pairs @ pairs.T

    @property
    def denominator(self) -> int:
        return round(self._sums[1])

    @property
    def value(self) -> float:
        return float(self._sums[0] / self._sums[1])

    @property
    def ci95(self) -> Interval:
        """Student's t on each deal's residual `numerator - ratio * denominator` (the delta method)."""
        if self.deals < 2:
            return self._limits
        margin = t95(self.deals) * self._standard_error()
        return max(self.value - margin, self._limits[0]), min(self.value + margin, self._limits[1])

    def _standard_error(self) -> float:
        residual = np.array([1, -self.value])
        variance = max(residual @ self._products @ residual, 0) / (self.deals - 1)
        return float(math.sqrt(variance * self.deals) / self._sums[1])


class Share(Ratio):
    """A ratio from 0 to 1. Its interval stays honest when the event is rare, or has not come at all."""

    def __init__(self) -> None:
        super().__init__(0, 1)

    @property
    def ci95(self) -> Interval:
        """Wilson's interval, for as many coin tosses as would give the same standard error."""
        if self.deals < 2:
            return self._limits
        share, error = self.value, self._standard_error()
        tosses = share * (1 - share) / error**2 if 0 < share < 1 and error > 1e-7 else self.deals
        pull = t95(self.deals) ** 2 / tosses
        middle, margin = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = (middle - margin) / (1 + pull), (middle + margin) / (1 + pull)
        return min(max(low, 0.0), share), max(min(high, 1.0), share)


def t95(samples: int) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    return float(stdtrit(samples - 1, 0.975))


def mean_interval(scores: Sequence[float]) -> Interval | None:
    """A 95% interval for the mean of a few runs: the symmetric bootstrap, widened. One run gives none.

    Left as it is, it would cover about 85% with five runs. Resamples spread too little, by the root of
    (n - 1) / n, and know nothing of Student's t. The widening undoes both, and fades as runs are added.
    """
    values, runs = np.sort(np.asarray(scores, np.float64)), len(scores)
    if runs < 2:
        return None
    random = np.random.default_rng(0)  # It draws in parts, so that memory does not grow with the runs.
    means = np.ravel([random.choice(values, (100, runs)).mean(axis=1) for _ in range(_RESAMPLES // 100)])
    widening, mean = t95(runs) / _Z95 * math.sqrt(runs / (runs - 1)), values.mean()
    margin = widening * np.quantile(abs(means - mean), 0.95)
    return float(mean - margin), float(mean + margin)


def chance_of_improvement(ours: Sequence[float], theirs: Sequence[float]) -> tuple[float, Interval]:
    """The chance that a run of ours beats a run of theirs, a tie counting half, and its 95% interval.

    The interval holds each chance from which the one seen is within 1.96 standard errors. A bootstrap
    would claim certainty whenever the two sets of runs do not overlap.
    """
    seen = float(np.sign(np.subtract.outer(ours, theirs)).mean() + 1) / 2
    chances, runs = np.linspace(0, 1, 1001), (len(ours) + len(theirs)) / 2
    shared = (runs - 1) * ((1 - chances) / (2 - chances) + chances / (1 + chances))  # Pairs share their runs.
    variances = chances * (1 - chances) * (1 + shared) / (len(ours) * len(theirs))
    fitting = np.r_[seen, chances[(chances - seen) ** 2 <= _Z95**2 * variances]]
    return seen, (float(fitting.min()), float(fitting.max()))
