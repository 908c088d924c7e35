"""Manipulation for PettingZoo, with the fields of `ManipulationRules` and `rummy_v0`'s other keywords."""

from typing import Any

from rummy_env.envs.multi_agent import RummyAECEnv, RummyParallelEnv

__all__ = ["env", "parallel_env", "raw_env"]


def env(**keywords: Any) -> RummyAECEnv:
    """The agent-by-agent (AEC) environment."""
    return RummyAECEnv(game="manipulation", **keywords)


raw_env = env  # The environment needs no wrappers.


def parallel_env(**keywords: Any) -> RummyParallelEnv:
    """The parallel environment, in which only the action of the player to move counts."""
    return RummyParallelEnv(game="manipulation", **keywords)
