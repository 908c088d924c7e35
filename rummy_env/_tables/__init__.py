"""Many tables in one array."""

from rummy_env._tables.array import OneTable, TableArray, playable_games, whole_numbers

__all__ = ["OneTable", "TableArray", "playable_games", "whole_numbers"]
