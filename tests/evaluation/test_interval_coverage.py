"""Each stated 95% interval holds the truth about 95% of the time."""

import numpy as np
import pytest
from scipy import stats

from rummy_agents._evaluation.duel import Duel
from rummy_agents._evaluation.intervals import Ratio, Share, chance_of_improvement, mean_interval
from rummy_agents._evaluation.results import Deals
from rummy_env import Rules


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def interval(ratio, numerators, denominators):
    ratio.add(numerators, denominators)
    return ratio.ci95


@pytest.mark.parametrize("rules", [Rules(), Rules(deals=2)], ids=repr)
def test_intervals_over_real_deals(rules):
    """The truth is the figure of 30,000 deals, and each experiment has 50 of them."""
    duel = Duel("holder", "greedy", rules, 0)
    deals = Deals(*np.concatenate([*duel.play(30_000)], axis=1).reshape(len(Deals._fields), -1, 50))
    hands, points, won, matches = deals.hands, deals.points, deals.hands_won, deals.matches_won
    truth = duel.result()
    by_points = [interval(Ratio(-999, 999), *pair) for pair in zip(points, hands, strict=True)]
    by_wins = [interval(Share(), *pair) for pair in zip(won, hands, strict=True)]
    by_matches = [interval(Share(), row, 2) for row in matches]
    assert 0.92 < coverage(by_points, truth.points_per_hand) < 0.98
    assert 0.92 < coverage(by_wins, truth.win_rate) < 0.98
    assert 0.92 < coverage(by_matches, matches.mean() / 2) < 0.98


def test_evaluations_under_many_seeds():
    truth = Duel("holder", "greedy", Rules(), 1000).finish(30_000).points_per_hand
    intervals = [Duel("holder", "greedy", Rules(), seed).finish(40).ci95 for seed in range(500)]
    assert 0.92 < coverage(intervals, truth) < 0.98


@pytest.mark.parametrize("chance", [0.002, 0.02, 0.998])
def test_a_rare_event_gets_no_false_certainty(chance):
    wins = np.random.default_rng(0).binomial(2, chance, (1000, 200))
    assert coverage([interval(Share(), row, 2) for row in wins], chance) > 0.93


def test_a_plain_mean_gets_students_interval():
    values = np.random.default_rng(0).normal(size=30)
    ratio = Ratio(-9, 9)
    ratio.add(values[:7], 1)
    assert interval(ratio, values[7:], 1) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize(
    ("seeds", "shape"), [(2, "norm"), (3, "norm"), (5, "norm"), (5, "gumbel_l"), (10, "norm")]
)
def test_intervals_over_seeds(seeds, shape):
    law = getattr(stats, shape)
    experiments = law.rvs(size=(1000, seeds), random_state=seeds)
    least = 0.92 if shape == "norm" else 0.89  # Five runs cannot show a long tail on one side.
    assert least < coverage(map(mean_interval, experiments), law.mean()) < 0.98


def test_few_or_tied_seeds():
    assert mean_interval([3.0]) is None
    assert mean_interval([3.0] * 5) == (3, 3)
    assert np.isfinite(mean_interval([3.0, 3, 3, 3, 4])).all()
    assert mean_interval([1.0, 5, 2, 4, 9]) == pytest.approx(mean_interval([9.0, 1, 2, 4, 5]))


@pytest.mark.parametrize("seeds", [5, 10])
@pytest.mark.parametrize("lead", [0, 1, 2.5])
def test_intervals_for_the_chance_of_improvement(seeds, lead):
    ours, theirs = np.random.default_rng(0).normal(size=(2, 1000, seeds))
    intervals = [chance_of_improvement(*pair)[1] for pair in zip(ours + lead, theirs, strict=True)]
    assert 0.93 < coverage(intervals, stats.norm.cdf(lead / 2**0.5)) < 0.995


def test_the_chance_of_improvement_counts_pairs_of_runs():
    assert chance_of_improvement([1, 3], [0, 1, 2])[0] == 4.5 / 6
    chance, (low, high) = chance_of_improvement([6, 7, 8, 9, 10], [1, 2, 3, 4, 5])
    assert 0.5 < low < 0.8 < chance == high == 1
