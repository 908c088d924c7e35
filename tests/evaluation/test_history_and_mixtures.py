"""Policies that are given `last_moves`, and mixtures, wherever a player is taken."""

import json
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from rummy_agents import advise, evaluate, leaderboard, load, tournament, watch
from rummy_env import Batch, Game, GinRules, InputError, Rules
from rummy_env.players import LearnerTables, Turns, as_player
from sample_games import first_legal

SHORT = Rules(max_turns=12)


class Historian:
    """Its move depends on every entry of what it is given."""

    history_length = 5

    def __call__(self, observations, masks, last_moves):
        assert last_moves.shape == (len(masks), self.history_length, 4) and last_moves.dtype == np.int16
        places = last_moves.sum(axis=(1, 2)) % masks.sum(axis=1)
        return (masks.cumsum(axis=1) > places[:, None]).argmax(axis=1)


class SlowHistorian:
    """The same, from a copy of the game whose hidden cards were dealt afresh."""

    def act(self, game):
        return Historian()(None, game.action_mask()[None], game.last_moves(5)[None])[0]


def in_environment(player, rules, size):
    if size is None:
        env = gymnasium.make("rummy_env:Rummy-v0", rules=rules, opponent=player).unwrapped
    else:
        env = gymnasium.make_vec("rummy_env:Rummy-v0", size, rules=rules, opponent=player)
    seen = [env.reset(seed=0)[0]]
    for _ in range(40):
        observation, _, ended, *_ = env.step(env.action_masks().argmax(axis=-1))
        seen.append(env.reset()[0] if size is None and ended else observation)
    return np.array(seen).tobytes()


def in_batch(player, rules):
    batch = Batch(rules, 3, history=isinstance(player, SlowHistorian))
    return [batch.step(batch.ask(player)).observations.tobytes() for _ in range(20)]


@pytest.mark.parametrize("rules", [Rules(players=3, max_turns=9, deals=2), GinRules(max_turns=9)], ids=repr)
@pytest.mark.parametrize(
    "play",
    [
        lambda player, rules: in_environment(player, rules, None),
        lambda player, rules: in_environment(player, rules, 3),
        in_batch,
        lambda player, rules: watch(*[player] * rules.players, rules=rules, show=None).actions,
    ],
    ids=["one seat", "vector", "batch", "watch"],
)
def test_a_policy_gets_the_moves_that_its_seat_saw(play, rules):
    assert play(Historian(), rules) == play(SlowHistorian(), rules)


def test_evaluation_gives_them_to_either_side():
    quick, slow = (evaluate(player, "greedy", deals=4) for player in (Historian(), SlowHistorian()))
    assert (
        quick.points_per_hand
        == slow.points_per_hand
        == -evaluate("greedy", Historian(), deals=4).points_per_hand
    )


def test_the_log_is_on_only_for_a_policy_that_needs_it():
    def by_default(observations, masks, last_moves):
        assert last_moves.shape[1] == 32
        return masks.argmax(axis=1)

    tables = LearnerTables(SHORT, 2, [first_legal, "greedy"])
    assert not tables.array.history
    tables.set_opponents(by_default)
    tables.reset(0)
    assert tables.array.history


def test_a_batch_that_has_lost_its_moves_says_so():
    batch = Batch(size=2)
    batch.step(batch.sample())
    with pytest.raises(InputError, match="history=True"):
        batch.ask(Historian())


def test_restored_tables_keep_their_moves():
    tables, again = (LearnerTables(SHORT, 3, Historian()) for _ in range(2))
    report = tables.reset(0)
    for _ in range(15):
        report = tables.step(report.masks.argmax(axis=1))
    again.restore(json.loads(json.dumps(tables.state())))
    for _ in range(15):
        report, twin = (one.step(report.masks.argmax(axis=1)) for one in (tables, again))
        assert np.array_equal(report.observations, twin.observations)


def test_probabilities_get_them_too():
    class Opinionated(Historian):
        def probabilities(self, observations, masks, last_moves):
            return np.eye(masks.shape[1])[self(observations, masks, last_moves)]

    game, player = Game(seed=0), as_player(Opinionated(), Rules())
    game.play("draw stock")
    assert player.probabilities_at(Turns.of(game)).argmax() == player.act(game)


def member(number, log):
    def policy(observations, masks, tables, seats, starts):
        for table, seat, is_start in zip(tables.tolist(), seats.tolist(), starts, strict=True):
            episodes = log.setdefault((table, seat), [])
            episodes += [set()] * int(is_start)
            episodes[-1].add(number)
        return masks.argmax(axis=1)

    return policy


@pytest.mark.parametrize(
    "play",
    [
        lambda mixture: evaluate(mixture, "greedy", SHORT, deals=300),
        lambda mixture: evaluate("greedy", [(mixture, 2), ("greedy", 1)], SHORT, deals=400),
        lambda mixture: in_environment([mixture], SHORT, 200),
        lambda mixture: Batch(SHORT, 300).play_out(mixture),
    ],
    ids=["agent", "among opponents", "vector", "play_out"],
)
def test_one_member_is_drawn_by_weight_for_each_episode(play):
    log = {}
    play({member(0, log): 3, member(1, log): 1, member(2, log): 0})
    episodes = [members for seat in log.values() for members in seat]
    assert len(episodes) > 400 and all(members in ({0}, {1}) for members in episodes)
    assert episodes.count({1}) / len(episodes) == pytest.approx(0.25, abs=0.06)


def test_act_keeps_its_member_through_an_episode_of_resampled_games():
    log = {}
    mixture = load({member(0, log): 1, member(1, log): 1})
    for seed in range(12):
        game = Game(SHORT, seed)
        while not game.is_over:
            game.play(mixture.act(game.resample(game.player)))
    assert {frozenset(members) for seat in log.values() for members in seat} == {
        frozenset([n]) for n in (0, 1)
    }


def test_a_mixture_scores_between_its_members_and_nothing_against_itself():
    mixture = {"expert": 1, "random": 1}
    low, middle, high = (evaluate(agent, "greedy", deals=100) for agent in ("random", mixture, "expert"))
    assert low.ci95[1] < middle.points_per_hand < high.ci95[0]
    assert [(one["name"], one["weight"]) for one in middle.agent["pool"]] == [
        ("expert-v0", 1),
        ("random-v0", 1),
    ]
    assert evaluate(mixture, mixture, deals=20).points_per_hand == 0
    assert evaluate(pickle.loads(pickle.dumps(load(mixture))), "greedy", deals=100) == middle


def test_the_tools_and_the_command_take_one(rummy):
    mixture = {"champion-v0": 1, "greedy": 0}
    assert watch(mixture, "greedy", show=None).actions == watch("champion-v0", "greedy", show=None).actions
    assert advise(Game(seed=1), mixture).moves[0].move == advise(Game(seed=1), "champion-v0").moves[0].move
    output = rummy("eval", "{expert-v0: 3, greedy-v0: 1}", "greedy-v0", "--deals", "5", "--json")[1]
    assert json.loads(output) == json.loads(
        (Path(__file__).parents[1] / "samples/evaluation-v4.json").read_text()
    )


def test_tournaments_and_leaderboards_take_both():
    Path("bot.py").write_text(
        "def policy(_, masks, last_moves):\n    return masks.argmax(axis=1) + 0 * last_moves[:, 0, 0]"
    )
    agents = [{"expert": 1, "bot.py:policy": 1}, "greedy"]
    expected = evaluate(*agents, SHORT, deals=8).points_per_hand
    assert tournament(agents, SHORT, deals=8).pairs[0]["points_per_hand"] == expected
    board = leaderboard(agents[:1], {"name": "mine", "rules": {"max_turns": 12}, "deals": 8}, "board")
    assert [row["agent"] for row in board.standings] == ["expert, bot.py:policy"] and not board.failures


@pytest.mark.parametrize(
    ("mixture", "cause"),
    [
        ({}, "empty"),
        ({"greedy": 0}, "all 0"),
        ({"greedy": -1}, "weight must be"),
        ("{greedy}", "weight must be"),
    ],
)
def test_a_bad_mixture_is_refused(mixture, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(mixture, "greedy")
