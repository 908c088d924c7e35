"""The compiled search for sure wins, against trying every sequence of moves in the engine."""

import random

import numpy as np
import pytest

from rummy_agents import load
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.moves import legal_lists
from rummy_agents._networks.weights import Weights
from rummy_env import Game, GinRules, Rules
from rummy_env.actions import DRAW_STOCK
from rummy_env.games import spec_of
from sample_games import bot_move

OPTIONS = ("ace_high", "must_discard", "one_meld_per_turn", "meld_before_layoff")
RULES = [Rules(), Rules(players=5, **dict.fromkeys(OPTIONS, True)), GinRules()]
RULES += [Rules(players=3, **{option: True}) for option in OPTIONS]


def wins(game, action, known):
    """Whether the move can lead to an empty hand in this turn, or for a defender in Gin, to an undercut."""
    after = game.copy()
    after.play(action)
    if action == DRAW_STOCK or after.is_over or after.player != game.player:
        is_gin = after.phase == "layoff" and not after.hand(game.player)
        return is_gin or (after.is_over and after.scores[game.player] > 0)
    view = after.observe(game.player).tobytes()
    if view not in known:
        known[view] = any(wins(after, later, known) for later in after.legal_actions())
    return known[view]


def last_turns(rules, games):
    """The closing positions of hands in which wins are often passed over."""
    chance = random.Random(0)
    for seed in range(games):
        game, seen = Game(rules, seed), []
        while not game.is_over:
            seen.append(game.copy())
            game.play(
                chance.choice(game.legal_actions()) if chance.random() < 0.15 else bot_move(game, "expert")
            )
        yield from seen[-14 if rules.game == "gin" else -7 :]


@pytest.mark.parametrize("rules", RULES, ids=range(len(RULES)))
def test_a_move_is_kept_wherever_one_wins_and_every_kept_move_wins(rules, games=12):
    found = 0
    for game in last_turns(rules, games):
        lists, known = legal_lists(game.action_mask()[None]), {}
        kept = set(lists[spec_of(rules).sure_wins(game.observe(game.player)[None], lists, rules)].tolist())
        winning = {action for action in game.legal_actions() if wins(game, action, known)}
        assert bool(kept) == (bool(winning) or game.phase == "layoff"), game
        assert kept <= winning or not winning, game
        found += bool(winning)
    assert found >= games / 2


def test_an_agent_that_takes_wins_goes_out_where_its_network_would_not():
    weights = load("champion-v0").weights
    tensors = weights.tensors | {"context_out.bias": np.float32([0, -99, -99, -99, 0, 0, 0, 0, 0])}
    scores = []
    for takes_wins in (False, True):
        header = weights.header.model_copy(update={"takes_wins": takes_wins})
        agent = LearnedAgent(Weights(header, tensors), Rules(), "holder", sample=True)
        game = Game.from_position(Rules(), ["2c 3c 4c 7d 7h 7s Th Jh Qh 5d", 10], discards="Kh")
        while game.player == 0 and not game.is_over:
            game.play(agent.act(game))
        scores.append(game.scores[0])
    assert scores[0] == 0 < scores[1]
