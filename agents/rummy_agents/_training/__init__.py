"""Training runs."""

from rummy_agents._training.report import Run
from rummy_agents._training.starting import resume, train

__all__ = ["Run", "resume", "train"]
