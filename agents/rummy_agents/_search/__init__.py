"""The player that searches."""

from rummy_agents._search.player import Search

__all__ = ["Search"]
