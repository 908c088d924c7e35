"""Rules and positions for tests that serve several games."""

import copy
import pickle
import random
from itertools import islice

import numpy as np
import pytest

from rummy_env import Game, GinRules, ManipulationRules, Rules
from rummy_env.actions import DISCARD
from rummy_env.games import GAMES
from rummy_env.players import as_player
from rummy_env.records import Record

# Between them these recycle both ways, block hands, and play single deals and matches.
BASIC_RULES = {
    "default": Rules(),
    "three-match": Rules(players=3, ace_high=True, recycle="turn", deals=3, max_turns=70),
    "six-target": Rules(players=6, must_discard=True, meld_before_layoff=True, target_score=60, max_turns=90),
}
SOME_RULES = BASIC_RULES | {"gin": GinRules(), "gin-match": GinRules(oklahoma=True, target_score=40, deals=3)}
SMALL_RULES = {
    "small": Rules(ranks=6, suits=3, hand_size=4, players=3, max_turns=30),
    "small-gin": GinRules(ranks=7, suits=3, hand_size=5, knock_limit=3),
}
for_some_rules = pytest.mark.parametrize("rules", SOME_RULES.values(), ids=SOME_RULES)
for_both_games = pytest.mark.parametrize("rules", [Rules(), GinRules()], ids=["rummy", "gin"])
# Those have one deck and a pile, and so every encoding. These add Manipulation.
ALL_RULES = SOME_RULES | {
    "manipulation": ManipulationRules(),
    "manipulation-match": ManipulationRules(players=3, ace_high=False, target_score=100, deals=2),
}
for_all_rules = pytest.mark.parametrize("rules", ALL_RULES.values(), ids=ALL_RULES)
for_every_game = pytest.mark.parametrize(
    "rules", [Rules(), GinRules(), ManipulationRules()], ids=["rummy", "gin", "manipulation"]
)
for_each_game_and_encoding = pytest.mark.parametrize(
    ("game", "encoding"),
    [(game, name) for game, spec in GAMES.items() for name in ("plain", *spec.encodings)],
)
for_both_copies = pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))], ids=["deepcopy", "pickle"]
)

DISCARD_ACE = DISCARD.start  # An action that is never legal as a first move.


def bot_move(game, name="greedy"):
    return as_player(name, game.rules).move(game, starts=False)


def mixed_move(game, chance):
    """Mostly sensible, so that hands end, and often random, so that they last."""
    return chance.choice(game.legal_actions()) if chance.random() < 0.3 else bot_move(game)


def positions(rules, seed=0):
    """One live game, before each of its moves."""
    game, chance = Game(rules, seed), random.Random(seed)
    while not game.is_over:
        yield game
        game.play(mixed_move(game, chance))


def played(rules, moves, seed=0):
    """A game after this many moves, or at its end."""
    *_, game = islice(positions(rules, seed), moves + 1)
    return game


def payoffs(game, reward):
    """What each seat should have been paid in all for a finished episode, found by playing it again."""
    if reward == "win":
        leaders = np.array(game.scores) == max(game.scores)
        return 0.0 * leaders if leaders.all() else np.where(leaders, 1 / leaders.sum(), -1 / (~leaders).sum())
    replay, net = Record(game).start(), np.zeros(game.rules.players)
    for action in Record(game).actions:
        deal = replay.hands_played
        replay.play(action)
        if replay.hands_played > deal:
            net += replay.last_hand.hand_points
    return net / 100


def first_legal(observations, masks):
    return masks.argmax(axis=1)


def any_legal(masks, generator):
    """A random legal action for one mask, or for each row of several."""
    return ((generator.random(np.shape(masks)) + 1) * masks).argmax(axis=-1)


def quick_among(values, quick):
    """Parameters of which only the `quick` ones run in `make test`, and the others in `make test-long`."""
    return [value if value in quick else pytest.param(value, marks=pytest.mark.long) for value in values]
