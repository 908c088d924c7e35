"""RLlib: a multi-agent environment, a masking module for PPO, and a Ray that stays on this machine.

Ray is imported on first use, since `local_ray` must come before it.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rummy_agents.rllib._starting import local_ray
from rummy_env._support.checks import require_extra

if TYPE_CHECKING:
    from rummy_agents.rllib._parts import MaskedModule, RummyMultiAgentEnv

__all__ = ["MaskedModule", "RummyMultiAgentEnv", "local_ray"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("rllib", name, "ray", "torch")
    return getattr(importlib.import_module(f"{__name__}._parts"), name)
