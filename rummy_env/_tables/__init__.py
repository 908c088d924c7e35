"""Many tables in one array."""

from rummy_env._tables.array import TableArray, whole_numbers

__all__ = ["TableArray", "whole_numbers"]
