"""Duplicate deals, and the intervals of their results."""

from rummy_agents._evaluation.duel import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
