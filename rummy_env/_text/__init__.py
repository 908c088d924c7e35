"""Moves as people write them, and the rules in words."""
