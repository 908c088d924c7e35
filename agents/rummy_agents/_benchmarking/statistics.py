"""Statistics over runs, each with its 95% interval. Scores have a row for each seed and a column a task.

The figures are those that rliable defines. The intervals are not its bootstraps, which with five seeds are
too narrow, and have no width at all where two sets of runs do not overlap.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, betaincinv

from rummy_agents._evaluation.intervals import Share, t95

Scores = NDArray[np.float64]
Estimate = tuple[float, float | None, float | None]  # A figure, and its interval if it has one.

_TAIL = 0.025


def mean(scores: Scores) -> Estimate:
    """On one task, with Student's interval."""
    value = float(scores.mean())
    if len(scores) < 2:
        return value, None, None
    margin = t95(len(scores)) * _standard_error(scores)
    return value, value - margin, value + margin


def mean_share(scores: Scores) -> Estimate:
    """The same for scores from 0 to 1, with Wilson's interval."""
    share = Share()
    share.add(scores.ravel(), 1)
    return (share.value, *share.ci95) if len(scores) > 1 else (share.value, None, None)


def interquartile_mean(scores: Scores) -> Estimate:
    """The mean of the middle half of all runs on all tasks, with Student's interval over seeds.

    The standard error is the jackknife's, or that of the seeds' own IQMs if that is larger. The figure
    drops whole runs, so of 15 it keeps 9, which is more than half: the interval also holds the exact IQM.
    """
    value, exact, seeds = _middle_mean(scores), _exact_iqm(scores), len(scores)
    if seeds < 2:
        return value, None, None
    without_one = [_exact_iqm(np.delete(scores, seed, axis=0)) for seed in range(seeds)]
    jackknife = float(np.std(without_one) * np.sqrt(seeds - 1))
    margin = t95(seeds) * max(jackknife, _standard_error(np.array([*map(_exact_iqm, scores)])))
    return value, min(value, exact) - margin, max(value, exact) + margin


def improvement(ours: Scores, theirs: Scores) -> Estimate:
    """The chance that a run of ours beats a run of theirs on a task drawn at random. A tie counts half.

    However the scores are spread, it varies no more than the share of heads in one toss of a coin for each
    run of the smaller side (Birnbaum and Klose's bound). It gets the mid-P interval of such a share.
    """
    chance = float(np.sign(ours[:, None] - theirs).mean() + 1) / 2
    tosses, chances = min(ours.size, theirs.size), np.linspace(0, 1, 1001)
    heads = np.clip(chance * tosses, 1e-9, tosses - 1e-9)
    tails = tosses - heads
    mid_p = (betainc(heads, tails + 1, chances) + betainc(heads + 1, tails, chances)) / 2
    fitting = [chance, *chances[(mid_p >= _TAIL) & (mid_p <= 1 - _TAIL)].tolist()]
    return chance, min(fitting), max(fitting)


def share_above(scores: Scores, threshold: float) -> Estimate:
    """A point of a performance profile, with Clopper and Pearson's interval."""
    above, others = int((scores > threshold).sum()), int((scores <= threshold).sum())
    low = float(betaincinv(above, others + 1, _TAIL)) if above else 0.0
    high = float(betaincinv(above + 1, others, 1 - _TAIL)) if others else 1.0
    return above / scores.size, low, high


def _standard_error(values: Scores) -> float:
    return float(values.std(ddof=1) / np.sqrt(values.size))


def _middle_mean(scores: Scores) -> float:
    quarter = scores.size // 4
    return float(np.sort(scores, axis=None)[quarter : scores.size - quarter].mean())


def _exact_iqm(scores: Scores) -> float:
    """With four copies of each run, a quarter of them is a whole number."""
    return _middle_mean(np.repeat(scores, 4))
