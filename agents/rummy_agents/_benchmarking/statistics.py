"""Statistics over a suite, as rliable defines them. Scores have a row a run and a column a task."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]  # Any axes before the last two hold resamples.

_RESAMPLES = 10_000
_VALUES_AT_ONCE = 2**19


def interquartile_mean(scores: Scores) -> Any:
    """The mean of the middle half of all runs on all tasks."""
    pooled = np.sort(scores.reshape(*scores.shape[:-2], -1))
    quarter = pooled.shape[-1] // 4
    return pooled[..., quarter : pooled.shape[-1] - quarter].mean(axis=-1)


def profile(scores: Scores, thresholds: Scores) -> Any:
    """The share of runs that score more than each threshold."""
    return np.stack([(scores > threshold).mean(axis=(-2, -1)) for threshold in thresholds], axis=-1)


def improvement(ours: Scores, theirs: Scores) -> Any:
    """The chance that a run of ours beats a run of theirs on a task drawn at random. A tie counts half."""
    from scipy.stats import rankdata  # It is slow to import.

    runs, others = ours.shape[-2], theirs.shape[-2]
    ranks = rankdata(np.concatenate([ours, theirs], axis=-2), axis=-2)[..., :runs, :]
    return ((ranks.mean(axis=-2) - (runs + 1) / 2) / others).mean(axis=-1)


def stratified_interval(statistic: Callable[..., Any], *tables: Scores) -> Any:
    """The 95% percentile bootstrap, with each task's runs resampled by themselves. One run gives None."""
    if min(map(len, tables)) < 2:
        return None
    random, values = np.random.default_rng(0), []
    stride = max(1, _VALUES_AT_ONCE // sum(table.size for table in tables))
    for start in range(0, _RESAMPLES, stride):
        count = min(stride, _RESAMPLES - start)
        values.append(statistic(*(_resampled(table, count, random) for table in tables)))
    return np.quantile(np.concatenate(values), [0.025, 0.975], axis=0).tolist()


def _resampled(scores: Scores, count: int, random: np.random.Generator) -> Scores:
    return scores[random.integers(len(scores), size=(count, *scores.shape)), np.arange(scores.shape[1])]
