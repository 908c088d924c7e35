"""Manipulation: nobody discards, and a player may rearrange the whole table."""
