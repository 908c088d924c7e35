"""Intervals from running sums, so that memory does not grow with the number of deals."""

import math
from typing import Any

import numpy as np
from scipy.special import stdtrit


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
    def ci95(self) -> tuple[float, float]:
        """Student's t on each deal's residual `numerator - ratio * denominator` (the delta method)."""
        if self.deals < 2:
            return self._limits
        residual = np.array([1, -self.value])
        variance = max(residual @ self._products @ residual, 0) / (self.deals - 1)
        margin = float(stdtrit(self.deals - 1, 0.975) * math.sqrt(variance * self.deals) / self._sums[1])
        return max(self.value - margin, self._limits[0]), min(self.value + margin, self._limits[1])
