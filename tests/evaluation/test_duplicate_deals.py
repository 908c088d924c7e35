"""What `evaluate` counts, and that nothing but its arguments can change the count."""

import tracemalloc

import numpy as np
import pytest

from rummy_agents import evaluate
from rummy_agents._evaluation import playing
from rummy_agents._evaluation.duel import Duel
from rummy_env import GinRules, ManipulationRules, Rules, observation_slices
from rummy_env._players import episodes
from sample_games import first_legal

EVERY_KIND = [Rules(), Rules(players=5), Rules(players=3, target_score=60), GinRules(), GinRules(deals=3)]


def read_rows(path="rows.csv"):
    return np.genfromtxt(path, delimiter=",", names=True, ndmin=1)


class Opener:
    """Plays its first legal move, and notes the hand that it opens each seat with."""

    has_memory = False  # Its notes are the test's, so no copy is to take them.

    def __init__(self, rules):
        self.hand, self.hands = observation_slices(rules)["hand"], {}

    def __call__(self, observations, masks, tables, seats, starts):
        for row in starts.nonzero()[0]:
            self.hands[tables[row], seats[row]] = tuple(observations[row, self.hand])
        return masks.argmax(axis=1)


@pytest.mark.parametrize("rules", EVERY_KIND, ids=repr)
def test_a_bot_against_itself_nets_exactly_nothing(rules):
    result = evaluate("expert", "expert", rules, deals=30)
    assert result.points_per_hand == 0
    assert result.win_rate == pytest.approx((1 - result.blocked_rate) / rules.players)
    assert result.match_win_rate == (pytest.approx(1 / rules.players) if rules.is_match else None)


def test_a_policy_that_rolls_dice_nets_nothing_against_itself_within_the_interval():
    random = np.random.default_rng(0)

    def eager(observations, masks):
        worth = random.random(masks.shape) + (np.arange(masks.shape[1]) < 459)  # Discards come last.
        return (worth * masks).argmax(axis=1)

    low, high = evaluate(eager, eager, Rules(max_turns=60), deals=200).ci95
    assert low < 0 < high


@pytest.mark.parametrize("rules", EVERY_KIND[::3], ids=repr)
def test_swapping_the_two_players_turns_the_sign(rules):
    ahead, behind = evaluate("expert", "random", rules, 50), evaluate("random", "expert", rules, 50)
    assert ahead.points_per_hand == -behind.points_per_hand > 10
    assert ahead.win_rate + behind.win_rate + ahead.blocked_rate == pytest.approx(1)


def test_the_agent_holds_each_hand_of_a_deal_once():
    rules = Rules(players=3, max_turns=3)
    agent, opponent = Opener(rules), Opener(rules)
    evaluate(agent, opponent, rules, deals=4)
    assert sorted(agent.hands) == [(table, table % 3) for table in range(12)]
    assert len(set(agent.hands.values())) == 12
    for (table, seat), hand in opponent.hands.items():
        assert hand == agent.hands[table // 3 * 3 + seat, seat]


def test_no_hand_is_dropped_for_being_long():
    def stall(observations, masks):
        return np.where(masks[:, 0], 0, masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1))

    result = evaluate(stall, stall, Rules(max_turns=1000), deals=1)
    assert (result.hands, result.blocked_rate, result.win_rate, result.points_per_hand) == (2, 1, 0, 0)


def test_blocked_hands_count_in_every_denominator():
    result = evaluate("expert", "greedy", Rules(max_turns=14), deals=200, rows="rows.csv")
    rows = read_rows()
    assert 0.1 < result.blocked_rate < 0.9
    assert result.hands == rows["hands"].sum() == 400
    assert result.points_per_hand == rows["points"].sum() / 400
    assert result.win_rate == rows["hands_won"].sum() / 400
    assert result.blocked_rate == rows["hands_blocked"].sum() / 400


def test_matches_count_hands_and_matches_apart():
    result = evaluate("expert", "greedy", Rules(deals=3), deals=40, rows="rows.csv")
    assert (result.deals, result.hands) == (40, 240)
    assert result.match_win_rate == read_rows()["matches_won"].sum() / 80 > 0.5


@pytest.mark.parametrize("rules", EVERY_KIND, ids=repr)
def test_results_do_not_depend_on_how_many_tables_play_at_once(rules, monkeypatch):
    opponents = {"greedy": 2, "random": 1, (lambda observations, masks: masks.argmax(axis=1)): 1}
    whole = evaluate("expert", opponents, rules, deals=11, rows="whole.csv")
    monkeypatch.setattr(playing, "_TABLES_AT_ONCE", 4 * rules.players)
    parts = evaluate("expert", opponents, rules, deals=11, rows="parts.csv")
    assert (read_rows("whole.csv") == read_rows("parts.csv")).all()
    assert parts.ci95 == pytest.approx(whole.ci95)


@pytest.mark.parametrize("rules", [Rules(players=3, deals=2), ManipulationRules()], ids=repr)
def test_short_compiled_calls_give_the_same_result_and_report_progress(rules, monkeypatch):
    def figures():
        duel = Duel("expert", {"random": 1, first_legal: 1}, rules, 0)
        return [played.points.tolist() for played in duel.play(3, progress=reports.append)]

    reports = []
    expected = figures()
    monkeypatch.setattr(episodes, "_MICROSECONDS_A_CALL", 6)
    monkeypatch.setattr(episodes, "_SECONDS_BETWEEN_REPORTS", -1)
    reports.clear()
    assert figures() == expected
    assert reports == sorted(reports) and set(reports) == {0, 1, 2, 3} and len(reports) > 50


def test_more_deals_begin_with_the_same_ones():
    evaluate("expert", ["greedy", "random"], deals=5, rows="few.csv")
    evaluate("expert", ["greedy", "random"], deals=50, rows="many.csv")
    assert (read_rows("few.csv") == read_rows("many.csv")[:5]).all()


def test_seeds_and_purposes_share_no_deal():
    rules, hands = Rules(max_turns=2), []
    for seed, purpose in [(0, "eval"), (1, "eval"), (2**200, "eval"), (0, "selection")]:
        Duel(agent := Opener(rules), "random", rules, seed, purpose=purpose).finish(100)
        hands += agent.hands.values()
    assert len(set(hands)) == len(hands) == 800


def test_memory_does_not_grow_with_the_deals(monkeypatch):
    monkeypatch.setattr(playing, "_TABLES_AT_ONCE", 200)

    def peak(deals):
        tracemalloc.start()
        try:
            evaluate("greedy", "greedy", deals=deals, rows="rows.csv")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    evaluate("greedy", "greedy", deals=1)
    assert peak(6_000) < peak(1_000) + 8 * 5_000  # Less than one number for each further deal.
