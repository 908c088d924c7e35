"""Anything that can play, and episodes among such players."""

from rummy_env._engine.lineups import Report
from rummy_env._players.episodes import play_episodes
from rummy_env._players.kinds import (
    HouseBot,
    Opponents,
    Player,
    PlayerError,
    PlayerLike,
    Turns,
    as_opponents,
    as_player,
    require_move,
    thresholds,
    with_weights,
)
from rummy_env._players.kinds import _Actor as _Actor  # Released pickles name these four in this module.
from rummy_env._players.kinds import _Bot as _Bot
from rummy_env._players.kinds import _IllegalPlayerMove as _IllegalPlayerMove
from rummy_env._players.kinds import _Policy as _Policy
from rummy_env._players.learner import LearnerTables
from rummy_env._players.sb3_model import ModelPolicy

__all__ = [
    "HouseBot",
    "LearnerTables",
    "ModelPolicy",
    "Opponents",
    "Player",
    "PlayerError",
    "PlayerLike",
    "Report",
    "Turns",
    "as_opponents",
    "as_player",
    "play_episodes",
    "require_move",
    "thresholds",
    "with_weights",
]
