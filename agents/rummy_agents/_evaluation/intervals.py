"""Intervals over deals, from running sums, so that memory does not grow with the deals."""

import math
from typing import Any

import numpy as np
from scipy.special import stdtrit

Interval = tuple[float, float]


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
        # A score without luck may itself lie beyond the limits.
        lowest, highest = min(self._limits[0], self.value), max(self._limits[1], self.value)
        return max(self.value - margin, lowest), min(self.value + margin, highest)

    def _standard_error(self) -> float:
        residual = np.array([1, -self.value])
        variance = max(residual @ self._products @ residual, 0) / (self.deals - 1)
        return float(math.sqrt(variance * self.deals) / self._sums[1])


class RatioWithoutLuck:
    """A `Ratio` whose numerators lose their luck, which averages 0, times a weight from 0 to 1.

    A weak player makes less of its luck than a strong one, so the weight is fitted. The even deals get
    the weight that fits the odd ones, and the other way round: a deal's own weight would add a bias.
    """

    def __init__(self, lowest: float, highest: float) -> None:
        self._limits = lowest, highest
        self._products = np.zeros(
            (2, 4, 4)
        )  # For each half, of 1, the numerator, the denominator and the luck.

    def add(self, deals: Any, numerators: Any, denominators: Any, luck: Any) -> None:
        rows = np.array(np.broadcast_arrays(1, numerators, denominators, luck), np.float64)
        for half in (0, 1):
            own = rows[:, deals % 2 == half]
            self._products[half] += own @ own.T

    def ratio(self) -> Ratio:
        ratio = Ratio(*self._limits)
        for own, other in zip(self._products, self._products[::-1], strict=True):
            to_pair = np.array([[0, 1, 0, -_fitted_weight(other)], [0, 0, 1, 0]])
            ratio.deals += round(own[0, 0])
            ratio._sums += to_pair @ own[0]
            ratio._products += to_pair @ own @ to_pair.T
        return ratio


def _fitted_weight(products: Any) -> float:
    """The slope of the numerator on the luck, by least squares. Too few deals give 1."""
    count, numerator, _, luck = products[0]
    variance = count * products[3, 3] - luck**2
    return (
        float(np.clip((count * products[1, 3] - numerator * luck) / variance, 0, 1)) if variance > 0 else 1.0
    )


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
