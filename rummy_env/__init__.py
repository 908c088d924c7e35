"""Rummy for reinforcement learning.

Public are the names below, and the modules `actions`, `cards`, `gin_rummy_v0`, `records`, `render`,
`rummy_v0` and `sb3`. Everything else is private and may change.
"""

from rummy_env._checks import IllegalMoveError, InputError
from rummy_env._deadwood import deadwood
from rummy_env._games import make_rules, observation_slices, state_slices
from rummy_env._players import PlayerError
from rummy_env._registry import register_environments
from rummy_env.batch import Batch, Step
from rummy_env.cards import DECK, Card
from rummy_env.game import Game, Meld, Move
from rummy_env.rules import GinRules, Rules

__version__ = "0.1.0"

__all__ = [
    "DECK",
    "Batch",
    "Card",
    "Game",
    "GinRules",
    "IllegalMoveError",
    "InputError",
    "Meld",
    "Move",
    "PlayerError",
    "Rules",
    "Step",
    "deadwood",
    "make_rules",
    "observation_slices",
    "state_slices",
]

register_environments()
