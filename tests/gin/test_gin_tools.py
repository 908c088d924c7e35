"""Gin's agents, and training on Gin. The other tools have Gin among their own tests' cases."""

import json
import warnings

import numpy as np
import pytest

from command_line import empty_folder, rummy  # noqa: F401
from gin_games import EVERY_OPTION, label, mixed_moves
from rummy_agents import evaluate, load, resume, train
from rummy_agents._training.arena import Arena
from rummy_env import Game, GinRules
from rummy_env.players import LearnerTables

RULES = GinRules()
SMALL = {
    "steps": 2048,
    "tables": 16,
    "imitation.steps": 512,
    "self_play.every": 512,
    "ppo.rollout": 4,
    "eval": {"every": 1024, "deals": 4, "final_deals": 4, "opponents": "greedy"},
}


@pytest.mark.parametrize("config", ["gin-quick", "gin-champion"])
def test_a_shipped_config_trains_an_agent_that_eval_takes(config, rummy):  # noqa: F811
    train(config, "run", overrides=SMALL)
    resume("run")
    status, output, _ = rummy("eval", "run", "champion", "--deals", "3", "--rules", "game=gin", "--json")
    assert (status, json.loads(output)["environment"]) == (0, "gin_rummy_v0")
    status, _, errors = rummy("eval", "run", "greedy", "--game", "rummy")
    assert status == 2
    assert "for gin_rummy_v0, not rummy_v0" in errors[0]


def test_the_win_bonus_is_added_for_each_hand_won_and_taken_for_each_hand_lost():
    plain, bonus = (Arena([LearnerTables(RULES, 32, "greedy")], 0, 2, size) for size in (0, 0.5))
    plain.reset(), bonus.reset()
    gaps = set()
    for _ in range(30):
        actions = plain.moves_of(["greedy"])
        points, more = plain.step(actions)[1], bonus.step(actions)[1]
        gaps |= set(zip(np.sign(points), (more - points).round(4), strict=True))
    assert gaps == {(-1, -1), (0, 0), (1, 1)}


@pytest.mark.parametrize("rules", EVERY_OPTION, ids=label)
def test_every_agent_finishes_under_every_option(rules):
    with warnings.catch_warnings(action="ignore"):  # The champion was not trained under them all.
        result = evaluate("champion", ["random", "greedy", "expert", "champion"], rules, deals=4)
    assert result.hands >= 8


def test_search_plays_gin_legally_and_blind():
    player, twin, game = load("search:60", RULES), load("search:60", RULES), Game(RULES, 1)
    for step, action in enumerate(mixed_moves(game, 1)):
        choice = player.act(game)
        assert choice in game.legal_actions()
        assert choice == twin.act(game.resample(game.player, step))
        game.play(action)
    assert not game.is_blocked


@pytest.mark.parametrize(
    ("agent", "opponent", "rules"),
    [
        ("greedy", "random", RULES),
        ("expert", "greedy", RULES),
        ("expert", "greedy", GinRules(knock_limit=0)),
        ("expert", "greedy", GinRules(oklahoma=True, spades_double=True)),
        ("champion", "greedy", RULES),
    ],
    ids=lambda value: label(value) if isinstance(value, GinRules) else value,
)
def test_the_stronger_agent_wins(agent, opponent, rules):
    assert evaluate(agent, opponent, rules, deals=1500).ci95[0] > 0
