"""Ratings on the Elo scale, from the points that each agent took from each other.

This is the Bradley-Terry model with each point as a game. So the agent that nets more is ahead, as it need
not be if hands were counted, and running up the score against a hopeless agent earns almost nothing.
"""

import math
from typing import Any

import numpy as np
from scipy.special import expit

from rummy_agents._evaluation.intervals import t95

ELO = 400 / math.log(10)

_PRIOR = 1.0  # Points added each way, so that an agent that never scores has a finite rating.
_MAX_ROUNDS = 200


def fit(taken: Any) -> Any:
    """`taken[i, j]` is the points that i took from j. Newton's method; the first agent is at 0."""
    taken = taken + _PRIOR * (1 - np.eye(len(taken)))
    totals, strengths = taken + taken.T, np.zeros(len(taken))
    for _ in range(_MAX_ROUNDS):
        expected = expit(strengths[:, None] - strengths)
        weights = totals * expected * (1 - expected)
        curvature = np.diag(weights.sum(axis=1)) - weights
        step = np.linalg.solve(curvature[1:, 1:], (taken - totals * expected).sum(axis=1)[1:])
        strengths[1:] += step / max(1, abs(step).max())  # A long step could overshoot.
        if abs(step).max() < 1e-9:
            break
    return ELO * strengths


def rate(groups: Any, fewest_deals: int) -> tuple[Any, Any]:
    """Ratings and their 95% margins, from a table of points for each group of deals.

    The margins come from leaving out one group at a time. All pairs play the same deals, so their
    results are not independent, and a group holds the same deals for every pair.
    """
    total, count = groups.sum(axis=0), len(groups)
    without = np.array([fit(total - group) for group in groups])
    return fit(total), t95(min(count, fewest_deals)) * without.std(axis=0) * math.sqrt(count - 1)
