"""Basic Rummy for PettingZoo.

Each function takes the fields of `Rules`, `encoding`, `reward`, `illegal_action` and `render_mode`.
"""

from typing import Any

from rummy_env.envs.multi_agent import RummyAECEnv, RummyParallelEnv

__all__ = ["env", "parallel_env", "raw_env"]


def env(**keywords: Any) -> RummyAECEnv:
    """The agent-by-agent (AEC) environment."""
    return RummyAECEnv(**keywords)


raw_env = env  # The environment needs no wrappers.


def parallel_env(**keywords: Any) -> RummyParallelEnv:
    """The parallel environment, in which only the action of the player to move counts."""
    return RummyParallelEnv(**keywords)
