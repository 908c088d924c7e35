"""Tianshou: the one-seat environment in the form that it masks by, and masks for PPO and A2C."""

from typing import Any

import gymnasium
import torch
from gymnasium import spaces
from torch import Tensor, nn

from rummy_env._games import spec_of
from rummy_env._support.arrays import Floats
from rummy_env.envs.one_seat import RummyEnv

__all__ = ["Critic", "MaskedActor", "RummyTianshouEnv"]


class RummyTianshouEnv(gymnasium.ObservationWrapper[dict[str, Any], Any, Floats]):
    """Takes the keywords of `Rummy-v0`, and `game`. An observation is `{"obs": ..., "mask": ...}`."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(table := RummyEnv(**keywords))
        self._table = table
        masks = spaces.MultiBinary(len(spec_of(table.rules).actions))
        self.observation_space = spaces.Dict({"obs": table.observation_space, "mask": masks})

    def observation(self, observation: Floats) -> dict[str, Any]:
        return {"obs": observation, "mask": self._table.action_masks()}


class MaskedActor(nn.Module):
    """An actor for PPO or A2C, which read no mask themselves. `network` maps observations to logits."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, obs: Any, state: Any = None, info: Any = None) -> tuple[Tensor, Any]:
        logits = _outputs(self.network, obs)
        return logits.masked_fill(~torch.as_tensor(obs["mask"], device=logits.device), -1e9), state


class Critic(nn.Module):
    """A critic that passes over the mask. `network` maps observations to one value each."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, obs: Any) -> Tensor:
        return _outputs(self.network, obs)


def _outputs(network: nn.Module, obs: Any) -> Tensor:
    return network(torch.as_tensor(obs["obs"], device=next(network.parameters()).device))
