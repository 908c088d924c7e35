"""Rummy for reinforcement learning.

Public are the names below, and the modules `actions`, `cards`, `gin_rummy_v0`, `manipulation_v0`,
`openspiel`, `records`, `render`, `rummy_v0` and `sb3`. Everything else is private and may change.
"""

from rummy_env._games import action_slices, make_rules, observation_slices, state_slices
from rummy_env._games.one_deck.deadwood import deadwood
from rummy_env._players import PlayerError
from rummy_env._support.checks import IllegalMoveError, InputError
from rummy_env._support.moved import serve_moved
from rummy_env.batch import Batch, Step
from rummy_env.cards import DECK, Card
from rummy_env.envs.registry import register_environments
from rummy_env.game import Game, Meld, Move
from rummy_env.rules import GinRules, ManipulationRules, Rules
from rummy_env.transitions import SeatTracker, Transitions

__version__ = "0.1.0"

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
serve_moved(
    {
        "rummy_env._checks:InputError": "rummy_env:InputError",
        "rummy_env._checks:IllegalMoveError": "rummy_env:IllegalMoveError",
        "rummy_env._checks:MissingExtraError": "rummy_env._support.checks:MissingExtraError",
        "rummy_env._deadwood:deadwood": "rummy_env:deadwood",
        "rummy_env._games.layout:Meld": "rummy_env:Meld",
        "rummy_env._recycling:Recycler": "rummy_env._tables.buffers:BufferPool",
        "rummy_env._seated:LearnerTables": "rummy_env._players:LearnerTables",
        "rummy_env.engine.seating:Pool": "rummy_env._engine.lineups:Pool",
        "rummy_env.engine.seating:Report": "rummy_env._engine.lineups:Report",
    }
)
