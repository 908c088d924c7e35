"""Duplicate deals, and the intervals of their results."""

from rummy_agents._evaluation.duel import evaluate
from rummy_agents._evaluation.results import Evaluation

__all__ = ["Evaluation", "evaluate"]
