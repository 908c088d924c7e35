"""Rollouts in resampled worlds, and the player that searches with them."""

from rummy_agents._search.player import Search, require_searchable
from rummy_agents._search.rollouts import Rollouts

__all__ = ["Rollouts", "Search", "require_searchable"]
