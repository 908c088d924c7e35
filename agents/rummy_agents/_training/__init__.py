"""Training runs."""

from rummy_agents._training.run.report import Run
from rummy_agents._training.run.starting import resume, train

__all__ = ["Run", "resume", "train"]
