"""Rummy for reinforcement learning.

Public are the names below, and the modules `actions`, `cards`, `gin_rummy_v0`, `manipulation_v0`,
`openspiel`, `records`, `render`, `rummy_v0` and `sb3`. Everything else is private and may change.
"""

from rummy_env._games.one_deck.deadwood import deadwood
from rummy_env._support.checks import IllegalMoveError, InputError
from rummy_env._upgrade import serve_moved_names
from rummy_env.batch import Batch, Step
from rummy_env.cards import DECK, Card
from rummy_env.envs.registry import register_environments
from rummy_env.game import Game, Meld, Move
from rummy_env.games import action_slices, make_rules, observation_slices, state_slices
from rummy_env.players import PlayerError
from rummy_env.rules import GinRules, ManipulationRules, Rules
from rummy_env.transitions import SeatTracker, Transitions

__version__ = "0.2.0"

__all__ = [
    "DECK",
    "Batch",
    "Card",
    "Game",
    "GinRules",
    "IllegalMoveError",
    "InputError",
    "ManipulationRules",
    "Meld",
    "Move",
    "PlayerError",
    "Rules",
    "SeatTracker",
    "Step",
    "Transitions",
    "action_slices",
    "deadwood",
    "make_rules",
    "observation_slices",
    "state_slices",
]

register_environments()
serve_moved_names()
