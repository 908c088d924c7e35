"""A review of each move of a record."""

from rummy_agents._reviewing.reviewing import review
from rummy_agents._reviewing.verdicts import Review, Verdict

__all__ = ["Review", "Verdict", "review"]
