"""The options of each game."""

from rummy_env._games.basic.rules import Rules
from rummy_env._games.gin.rules import GinRules
from rummy_env._games.manipulation.rules import ManipulationRules
from rummy_env._games.rules import BaseRules

__all__ = ["BaseRules", "GinRules", "ManipulationRules", "Rules"]
