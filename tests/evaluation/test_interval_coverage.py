"""Each stated 95% interval holds the truth about 95% of the time."""

import numpy as np
import pytest
from scipy import stats

from rummy_agents._evaluation.duel import Duel
from rummy_agents._evaluation.intervals import Ratio, Share
from rummy_agents._evaluation.results import Deals
from rummy_env import Rules


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def interval(ratio, numerators, denominators):
    ratio.add(numerators, denominators)
    return ratio.ci95


def quick_and_long(quick, long):
    """A number of experiments, and the coverage that so many can show."""
    sizes = [(quick, 0.88, 0.995), pytest.param(long, 0.92, 0.98, marks=pytest.mark.long)]
    return pytest.mark.parametrize(("experiments", "low", "high"), sizes)


@quick_and_long(100, 600)
@pytest.mark.parametrize("rules", [Rules(), Rules(deals=2)], ids=["hand", "match"])
def test_intervals_over_real_deals(rules, experiments, low, high):
    """The truth is the figure of all deals, and each experiment has 50 of them."""
    duel = Duel("holder", "greedy", rules, 0)
    deals = Deals(*np.concatenate([*duel.play(50 * experiments)], axis=1).reshape(len(Deals._fields), -1, 50))
    hands, points, won, matches = deals.hands, deals.points, deals.hands_won, deals.matches_won
    truth = duel.result()
    by_points = [interval(Ratio(-999, 999), *pair) for pair in zip(points, hands, strict=True)]
    by_wins = [interval(Share(), *pair) for pair in zip(won, hands, strict=True)]
    by_matches = [interval(Share(), row, 2) for row in matches]
    assert low < coverage(by_points, truth.points_per_hand) < high
    assert low < coverage(by_wins, truth.win_rate) < high
    assert low < coverage(by_matches, matches.mean() / 2) < high


@quick_and_long(60, 500)
def test_evaluations_under_many_seeds(experiments, low, high):
    truth = Duel("holder", "greedy", Rules(), 1000).finish(60 * experiments).points_per_hand
    intervals = [Duel("holder", "greedy", Rules(), seed).finish(40).ci95 for seed in range(experiments)]
    assert low < coverage(intervals, truth) < high


@pytest.mark.parametrize("chance", [0.002, 0.02, 0.998])
def test_a_rare_event_gets_no_false_certainty(chance):
    wins = np.random.default_rng(0).binomial(2, chance, (1000, 200))
    assert coverage([interval(Share(), row, 2) for row in wins], chance) > 0.93


def test_a_plain_mean_gets_students_interval():
    values = np.random.default_rng(0).normal(size=30)
    ratio = Ratio(-9, 9)
    ratio.add(values[:7], 1)
    assert interval(ratio, values[7:], 1) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
