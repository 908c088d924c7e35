"""The statistics of a suite, against SciPy's."""

import numpy as np
import pytest
from scipy import stats

from rummy_agents._benchmarking.statistics import (
    improvement,
    interquartile_mean,
    profile,
    stratified_interval,
)

THRESHOLDS = np.array([-1, 0.5, 1.0, 2.5])


def table(seed, runs, tasks=4):
    """Tasks of unlike difficulty, so that stratifying matters, and scores that tie."""
    return (np.random.default_rng(seed).normal(size=(runs, tasks)) + np.arange(tasks)).round(1)


def scipys_iqm(*columns, axis=-1):
    return stats.trim_mean(np.concatenate(columns, axis=axis), 0.25, axis=axis)


def scipys_improvement(*columns, axis=-1):
    pairs = zip(columns[: len(columns) // 2], columns[len(columns) // 2 :], strict=True)
    shares = [
        stats.mannwhitneyu(x, y, axis=axis, method="asymptotic").statistic / x.shape[axis] / y.shape[axis]
        for x, y in pairs
    ]
    return np.mean(shares, axis=0)


def scipys_interval(statistic, *tables):
    """SciPy resamples each of several samples by itself, so a sample for each task stratifies."""
    columns = [column for scores in tables for column in scores.T]
    found = stats.bootstrap(columns, statistic, method="percentile", random_state=np.random.default_rng(1))
    return pytest.approx(np.array(found.confidence_interval), abs=0.026)


@pytest.mark.parametrize(("runs", "tasks"), [(1, 2), (1, 3), (2, 3), (5, 4), (7, 3), (10, 5)])
def test_each_statistic(runs, tasks):
    ours, theirs = table(0, runs, tasks), table(1, runs + 2, tasks)
    assert interquartile_mean(ours) == pytest.approx(scipys_iqm(*ours.T))
    assert improvement(ours, theirs) == pytest.approx(scipys_improvement(*ours.T, *theirs.T))
    assert profile(ours, THRESHOLDS) == pytest.approx(stats.ecdf(ours.ravel()).sf.evaluate(THRESHOLDS))


def test_each_interval():
    ours, theirs = table(2, 10), table(3, 7)

    def share_above_one(*columns, axis):
        return (np.concatenate(columns, axis=axis) > 1).mean(axis=axis)

    assert stratified_interval(interquartile_mean, ours) == scipys_interval(scipys_iqm, ours)
    assert stratified_interval(improvement, ours, theirs) == scipys_interval(scipys_improvement, ours, theirs)
    lows, highs = stratified_interval(lambda scores: profile(scores, THRESHOLDS), ours)
    assert [lows[2], highs[2]] == scipys_interval(share_above_one, ours)


def test_differences_between_tasks_are_not_noise_and_one_run_claims_nothing():
    assert stratified_interval(interquartile_mean, np.tile([0.0, 1, 2, 9], (5, 1))) == [1.5, 1.5]
    assert stratified_interval(improvement, table(0, 5), table(1, 1)) is None
