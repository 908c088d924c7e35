"""Anything that can play, and episodes among such players."""

from rummy_env._engine.lineups import Report
from rummy_env._players.actor import ActorPlayer
from rummy_env._players.bots import HouseBot
from rummy_env._players.episodes import play_episodes
from rummy_env._players.kinds import Opponents, PlayerLike, as_player, with_weights
from rummy_env._players.learner import LearnerTables
from rummy_env._players.mixture import Mixture, thresholds
from rummy_env._players.player import Player, PlayerError, Turns, require_move
from rummy_env._players.policy import PolicyPlayer
from rummy_env._players.protocols import declared_encoding
from rummy_env._players.sb3_model import ModelPlayer, are_unscaled

__all__ = [
    "ActorPlayer",
    "HouseBot",
    "LearnerTables",
    "Mixture",
    "ModelPlayer",
    "Opponents",
    "Player",
    "PlayerError",
    "PlayerLike",
    "PolicyPlayer",
    "Report",
    "Turns",
    "are_unscaled",
    "as_player",
    "declared_encoding",
    "play_episodes",
    "require_move",
    "thresholds",
    "with_weights",
]
