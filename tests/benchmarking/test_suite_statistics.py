"""The statistics over runs: each figure against SciPy's, and each interval against simulated seeds.

`pytest -m long -s tests/benchmarking/test_suite_statistics.py` prints the coverage that the docs give.
"""

import numpy as np
import pytest
from scipy import stats

from rummy_agents._benchmarking.statistics import (
    improvement,
    interquartile_mean,
    mean,
    mean_share,
    share_above,
)

SEEDS = 5
SUITES = {  # Each task's mean and standard deviation.
    "two alike": ([0, 0], [1, 1]),
    "three alike": ([0, 0, 0], [1, 1, 1]),
    "two far apart": ([0, 9], [1, 0.1]),
    "one far below": ([0, 18, 20], [1, 1, 1]),
    "unequal spreads": ([0, 1, 2], [3, 0.2, 1]),
    "eight in a row": (np.arange(8) / 2, np.ones(8)),
}
NOISE = {"normal": stats.norm, "skewed": stats.gumbel_l}


@pytest.fixture(params=[200, pytest.param(5000, marks=pytest.mark.long)])
def check(request):
    """Checks how often `experiment(random)` gives an interval that holds the truth, less simulation error."""

    def check(experiment, truth, least=0.93):
        random = np.random.default_rng(0)
        estimates = [experiment(random) for _ in range(request.param)]
        assert all(low <= value <= high for value, low, high in estimates)
        coverage = np.mean([low <= truth <= high for _, low, high in estimates])
        print(f"\n{request.node.name}: {coverage:.1%}")
        assert coverage > least - 2 * np.sqrt(0.95 * 0.05 / request.param)
        return np.array(estimates)

    return check


def scores_of(random, suite, noise="normal", seeds=SEEDS):
    means, spreads = SUITES[suite]
    return NOISE[noise].rvs(means, spreads, size=(seeds, len(means)), random_state=random)


def table(seed, runs, tasks):
    """Tasks of unlike difficulty, and scores that tie."""
    return (np.random.default_rng(seed).normal(size=(runs, tasks)) + np.arange(tasks)).round(1)


@pytest.mark.parametrize(("runs", "tasks"), [(1, 2), (1, 3), (2, 3), (5, 1), (5, 4), (7, 3), (10, 5)])
def test_each_figure(runs, tasks):
    ours, theirs = table(0, runs, tasks), table(1, runs + 2, tasks)
    assert interquartile_mean(ours)[0] == pytest.approx(stats.trim_mean(ours.ravel(), 0.25))
    wins = stats.mannwhitneyu(ours, theirs, method="asymptotic").statistic
    assert improvement(ours, theirs)[0] == pytest.approx(wins.mean() / runs / (runs + 2))
    for threshold in (-9, 0.5, 1.0, 9):
        exact = stats.binomtest(int((ours > threshold).sum()), ours.size)
        assert share_above(ours, threshold) == pytest.approx((exact.statistic, *exact.proportion_ci()))


def test_a_mean_gets_students_interval():
    scores = table(0, 5, 1)
    assert mean(scores)[1:] == pytest.approx(stats.ttest_1samp(scores.ravel(), 0).confidence_interval())
    assert mean(np.full((5, 1), 3.0)) == (3, 3, 3)


def test_differences_between_tasks_are_not_noise_and_one_seed_claims_nothing():
    assert interquartile_mean(np.tile([0.0, 1, 2, 9], (5, 1))) == (1.5, 1.5, 1.5)
    for statistic in (mean, mean_share, interquartile_mean):
        assert statistic(np.array([[0.5]])) == (0.5, None, None)


def test_runs_that_do_not_overlap_leave_doubt():
    low, high = np.arange(5.0)[:, None], np.arange(5.0)[:, None] + 9
    assert improvement(high, low) == pytest.approx((1, 0.05**0.2, 1), abs=1e-3)
    assert improvement(np.c_[high, low], np.c_[low, high]) == pytest.approx((0.5, 0.212, 0.788), abs=2e-3)


@pytest.mark.parametrize(("seeds", "noise"), [(2, "normal"), (5, "normal"), (5, "skewed")])
def test_coverage_of_a_mean(seeds, noise, check):
    check(lambda random: mean(NOISE[noise].rvs(size=(seeds, 1), random_state=random)), NOISE[noise].mean())


@pytest.mark.parametrize("shape", [(1, 8), (20, 15), (0.5, 0.5), (0.3, 200)], ids=str)
def test_coverage_of_a_share_of_matches(shape, check):
    def experiment(random):
        return mean_share(random.binomial(1000, random.beta(*shape, (SEEDS, 1))) / 1000)

    estimates = check(experiment, shape[0] / sum(shape))
    assert 0 <= estimates.min() <= estimates.max() <= 1


@pytest.mark.parametrize("noise", NOISE)
@pytest.mark.parametrize("suite", SUITES)
def test_coverage_of_the_iqm(suite, noise, check):
    truth = stats.trim_mean(scores_of(np.random.default_rng(1), suite, noise, 10**5).ravel(), 0.25)
    values, lows, highs = check(lambda random: interquartile_mean(scores_of(random, suite, noise)), truth).T
    assert np.mean(highs - lows) / 2 < 5 * values.std()  # It does not cover by being vast.


def test_coverage_of_the_iqm_if_a_seed_has_the_same_luck_on_every_task(check):
    check(
        lambda random: interquartile_mean(random.normal(size=(SEEDS, 1)) + random.normal(0, 0.3, (SEEDS, 3))),
        0,
    )


@pytest.mark.parametrize("spread", [1, 0.01])
@pytest.mark.parametrize("chances", [[0.5], [0.6], [0.96], [0.7, 0.7, 0.7], [0.02, 0.9]], ids=str)
def test_coverage_of_the_probability_of_improvement(chances, spread, check):
    def experiment(random):
        ours, theirs = random.normal(size=(2, SEEDS, len(chances)))
        return improvement(ours * spread + leads, theirs)

    leads = stats.norm.ppf(chances) * np.hypot(1, spread)
    check(experiment, np.mean(chances))


@pytest.mark.parametrize("threshold", [0, 1.5, 2.5])
@pytest.mark.parametrize("suite", ["three alike", "unequal spreads"])
def test_coverage_of_a_profile(suite, threshold, check):
    truth = stats.norm.sf(threshold, *SUITES[suite]).mean()
    check(lambda random: share_above(scores_of(random, suite), threshold), truth, least=0.95)
