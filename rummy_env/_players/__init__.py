"""Anything that can play, and episodes among such players."""

from rummy_env._engine.lineups import Report
from rummy_env._players.actor import ActorPlayer
from rummy_env._players.episodes import play_episodes
from rummy_env._players.kinds import (
    HouseBot,
    Opponents,
    PlayerLike,
    _Bot,
    as_opponents,
    as_player,
    require_move,
    thresholds,
    with_weights,
)
from rummy_env._players.learner import LearnerTables
from rummy_env._players.player import Player, PlayerError, Turns, _IllegalPlayerMove
from rummy_env._players.policy import PolicyPlayer
from rummy_env._players.protocols import declared_encoding
from rummy_env._players.sb3_model import ModelPolicy, are_unscaled

__all__ = [
    "ActorPlayer",
    "HouseBot",
    "LearnerTables",
    "ModelPolicy",
    "Opponents",
    "Player",
    "PlayerError",
    "PlayerLike",
    "PolicyPlayer",
    "Report",
    "Turns",
    "_Bot",
    "_IllegalPlayerMove",
    "are_unscaled",
    "as_opponents",
    "as_player",
    "declared_encoding",
    "play_episodes",
    "require_move",
    "thresholds",
    "with_weights",
]


_Actor, _Policy = ActorPlayer, PolicyPlayer  # Released pickles name these, and the two private ones above.
