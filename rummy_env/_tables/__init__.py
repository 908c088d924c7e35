"""Many tables in one array."""

from rummy_env._tables.array import TableArray, playable_games, whole_numbers

__all__ = ["TableArray", "playable_games", "whole_numbers"]
