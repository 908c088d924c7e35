"""The PettingZoo environments of every game."""

import pickle
from collections import Counter
from random import Random

import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo import test as checkers

from rummy_env import Game, IllegalMoveError, InputError, Rules, gin_rummy_v0, manipulation_v0, rummy_v0
from sample_games import (
    DISCARD_ACE,
    bot_move,
    for_all_rules,
    for_both_copies,
    for_both_games,
    mixed_move,
    payoffs,
    played,
    positions,
)

MODULES = {"rummy": rummy_v0, "gin": gin_rummy_v0, "manipulation": manipulation_v0}


def make(rules, form="env", **keywords):
    options = {name: value for name, value in rules.to_dict().items() if name != "game"}
    return getattr(MODULES[rules.game], form)(**options, **keywords)


@for_all_rules
@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action mask numpy array is all zeros")
def test_pettingzoo_s_own_checks(rules):
    checkers.api_test(make(rules, illegal_action="raise"), num_cycles=300)
    checkers.seed_test(lambda: make(rules, "raw_env"), num_cycles=30)
    checkers.parallel_api_test(make(rules, "parallel_env", illegal_action="raise"), num_cycles=300)


@for_all_rules
@pytest.mark.filterwarnings("ignore:An illegal action")
def test_pettingzoo_s_checks_that_step_without_masks(rules):
    checkers.parallel_seed_test(lambda: make(rules, "parallel_env"), num_cycles=30)
    checkers.state_test(make(rules), make(rules, "parallel_env"), num_cycles=30)


@pytest.mark.skipif(not hasattr(pettingzoo, "register"), reason="PettingZoo has a registry from 1.27")
@pytest.mark.parametrize("name", ["rummy_v0", "gin_rummy_v0", "manipulation_v0"])
@pytest.mark.parametrize("form", ["aec", "parallel"])
def test_the_registry(form, name):
    env = pettingzoo.make(form, name, deals=2)
    assert env.metadata["name"] == name and env.unwrapped.rules.deals == 2


def finish(env, seed=0):
    """Play an AEC episode out, and give all that `last` showed."""
    chance, shown = Random(seed), []
    for agent in env.agent_iter():
        shown.append((agent, *env.last()))
        env.step(None if env.terminations[agent] else mixed_move(env.unwrapped.game, chance))
    return shown


@for_all_rules
@pytest.mark.parametrize("reward", ["points", "win"])
def test_every_way_to_add_up_rewards_gives_the_payoff(rules, reward):
    env, parallel = make(rules, reward=reward), make(rules, "parallel_env", reward=reward)
    chance, paid = Random(0), 0
    for seed in range(3):
        env.reset(seed=seed)
        parallel.reset(seed=seed)
        game = env.unwrapped.game
        from_last, from_rewards, from_parallel = Counter(), Counter(), Counter()
        for agent in env.agent_iter():
            _, earned, over, truncated, _ = env.last(observe=False)
            from_last[agent] += earned
            assert over is game.is_over and truncated is False
            action = None if over else mixed_move(game, chance)
            env.step(action)
            from_rewards.update(env.rewards)
            if not over:
                from_parallel.update(parallel.step(dict.fromkeys(parallel.agents, 0) | {agent: action})[1])
        expected = payoffs(game, reward)
        for total in (from_last, from_rewards, from_parallel):
            assert [total[agent] for agent in env.possible_agents] == pytest.approx(expected)
        assert parallel.agents == []
        paid += expected.any()
    assert paid


@for_all_rules
def test_no_agent_is_shown_anything_that_depends_on_hidden_cards(rules):
    env, parallel = make(rules), make(rules, "parallel_env")

    def shown(game, agent):
        env.reset(options={"game": game})
        observations, infos = parallel.reset(options={"game": game})
        return env.observe(agent), env.infos[agent], observations[agent], infos[agent]

    for number, game in enumerate(positions(rules, seed=1)):
        for seat in {game.player, number % rules.players}:
            aec, _, together, info = views = shown(game, agent := f"player_{seat}")
            assert pickle.dumps(views) == pickle.dumps(shown(game.resample(seat, seed=number), agent))
            assert info["active"] == aec["action_mask"].any() == (seat == game.player)
            assert together["action_mask"].nonzero()[0].tolist() == (
                game.legal_actions() if info["active"] else [0]
            )
            assert np.array_equal(aec["observation"], game.observe(seat))


@for_all_rules
def test_options_survive_a_seed_and_an_unseeded_reset_goes_on(rules):
    env, other = make(rules), make(rules)
    deals = []
    for each in (env, other, env):
        for seed in (4, None, None):
            each.reset(seed=seed, options={"unknown": 1})
            assert each.unwrapped.game.rules == rules
            deals.append(tuple(each.unwrapped.game.stock))
    assert deals == deals[:3] * 3 and len(set(deals)) == 3
    assert list(deals[0]) == Game(rules, seed=4).stock


@for_all_rules
@for_both_copies
def test_a_copy_made_mid_hand_sees_the_same_shuffles_and_deals(rules, clone):
    env = make(rules, render_mode="ansi")
    env.reset(seed=2)
    for _ in range(9):
        env.step(bot_move(env.unwrapped.game, "random"))
    other = clone(env)
    assert other.render() == env.render()
    for _ in range(2):
        assert pickle.dumps(finish(other)[-1][1]) == pickle.dumps(finish(env)[-1][1])
        assert other.unwrapped.game.to_json() == env.unwrapped.game.to_json()
        other.reset()
        env.reset()


@for_both_games
def test_a_blocked_hand_terminates_and_pays_nothing(rules):
    env = MODULES[rules.game].env(max_turns=2)
    env.reset(seed=0)
    for _, _, reward, over, truncated, info in finish(env)[-2:]:
        assert (reward, over, truncated, info["blocked"]) == (0, True, False, True)


def test_an_illegal_action_forfeits_with_one_warning():
    env = rummy_v0.env(players=4)
    with pytest.warns(UserWarning, match="action_mask") as warnings:
        for seed in range(2):
            env.reset(seed=seed)
            env.step(DISCARD_ACE)
    assert len(warnings) == 1
    assert list(env.rewards.values()) == [-3, 1, 1, 1] and all(env.terminations.values())
    assert all(info["illegal_action"] for info in env.infos.values())
    assert not env.observe("player_0")["action_mask"].any()
    env.reset()
    assert not env.infos["player_0"]["illegal_action"]


@pytest.mark.filterwarnings("ignore:An illegal action")
@pytest.mark.parametrize(
    ("keywords", "worst"),
    [
        ({}, 2.4),  # Four high aces and six tens, doubled.
        ({"deals": 7}, 7 * 2.4),
        ({"target_score": 500, "players": 3}, 2 * 4.99 + 2.4),
        ({"deals": 7, "reward": "win"}, 1),
    ],
)
def test_a_forfeit_costs_more_than_any_legal_play(keywords, worst):
    env = rummy_v0.parallel_env(ace_high=True, **keywords)
    env.reset(seed=0)
    rewards = env.step(dict.fromkeys(env.agents, DISCARD_ACE))[1]
    assert rewards["player_0"] < -worst and sum(rewards.values()) == pytest.approx(0)


@for_both_games
@pytest.mark.parametrize(
    ("mode", "action"),
    [("raise", DISCARD_ACE), *(("forfeit", bad) for bad in (-1, 513, 1.0, np.nan, True, None))],
)
def test_a_refused_action_changes_nothing(rules, mode, action):
    env, parallel = make(rules, illegal_action=mode), make(rules, "parallel_env", illegal_action=mode)
    for each, given in ((env, action), (parallel, {"player_0": action, "player_1": 0})):
        each.reset(seed=0)
        with pytest.raises(IllegalMoveError):
            each.step(given)
        assert each.unwrapped.game.history(0) == [] and len(each.agents) == 2


def test_calls_out_of_order():
    env, parallel = rummy_v0.env(max_turns=2, render_mode="ansi"), rummy_v0.parallel_env(max_turns=2)
    early = [lambda: env.step(0), lambda: env.observe("player_0"), lambda: next(env.agent_iter())]
    for call in (*early, env.state, env.render, lambda: parallel.step({})):
        with pytest.raises(InputError, match=r"call reset\(\) first"):
            call()
    env.reset(seed=0)
    parallel.reset(seed=0)
    with pytest.raises(IllegalMoveError, match="player_0 is to move"):
        parallel.step({"player_1": 0})
    finish(env)
    while parallel.agents:
        parallel.step(dict.fromkeys(parallel.agents, bot_move(parallel.unwrapped.game)))
    for call in (lambda: env.step(0), lambda: parallel.step({})):
        with pytest.raises(IllegalMoveError, match="episode is over"):
            call()


def test_reset_can_start_from_a_copy_of_a_game():
    env, game = rummy_v0.env(), played(Rules(), moves=2)
    env.reset(options={"game": game})
    assert env.agent_selection == f"player_{game.player}"
    assert data_equivalence(env.state(), game.state())
    finish(env)
    assert not game.is_over
    for wrong in (Game(Rules(players=3)), env.unwrapped.game, "game"):
        with pytest.raises(InputError, match="options"):
            env.reset(options={"game": wrong})


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"num_players": 3}, "Did you mean 'players'"),
        ({"rewards": "win"}, "Did you mean 'reward'"),
        ({"reward": "point"}, "Did you mean 'points'"),
        ({"illegal_action": "ignore"}, "Known: forfeit, raise"),
        ({"render_mode": "asni"}, "Did you mean 'ansi'"),
        ({"opponent": "greedy"}, "Unknown option 'opponent'"),
        ({"rules": Rules(), "players": 3}, "not both"),
        ({"rules": [3]}, "Expected rules"),
        ({"rules": {"plyers": 3}}, "Did you mean 'players'"),
        ({"encoding": "rank"}, "Known: plain, cards, ranked"),
    ],
)
def test_bad_keywords(keywords, cause):
    with pytest.raises(InputError, match=cause):
        rummy_v0.env(**keywords)


def test_the_mask_can_stay_out_of_the_parallel_info():
    for keywords, expected in (({}, True), ({"mask_in_info": False}, False)):
        assert ("action_mask" in rummy_v0.parallel_env(**keywords).reset()[1]["player_0"]) == expected
