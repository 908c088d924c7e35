"""Tianshou: the one-seat environment in the form that it masks by, and masks for PPO and A2C."""

import inspect
from typing import Any

import gymnasium
import torch
from gymnasium import spaces
from torch import Tensor, nn

from rummy_env._support.arrays import Floats
from rummy_env._support.checks import require
from rummy_env.envs.one_seat import RummyEnv
from rummy_env.players import Opponents, PlayerLike

__all__ = ["Critic", "MaskedActor", "RummyTianshouEnv"]


class RummyTianshouEnv(gymnasium.ObservationWrapper[dict[str, Any], Any, Floats]):
    """Takes the keywords of `Rummy-v0`, and `game`. An observation is `{"obs": ..., "mask": ...}`."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(table := RummyEnv(**keywords))
        self._table = table
        masks = spaces.MultiBinary(table._settings.encoding.action_count)
        self.observation_space = spaces.Dict({"obs": table.observation_space, "mask": masks})

    @property
    def encoding(self) -> str:
        """The name of the encoding."""
        return self._table.encoding

    @property
    def opponents(self) -> list[tuple[PlayerLike, float]]:
        """The pool that opponents are drawn from, as `(player, weight)`."""
        return self._table.opponents

    def set_opponents(self, opponent: Opponents) -> None:
        """Use these from the next episode on. In a vector env, use `set_env_attr("opponents", pool)`."""
        self._table.set_opponents(opponent)

    def observation(self, observation: Floats) -> dict[str, Any]:
        return {"obs": observation, "mask": self._table.action_masks()}


class MaskedActor(nn.Module):
    """An actor for PPO or A2C, which read no mask themselves.

    `network` maps observations to logits. Like Tianshou's own, it may also take a `state` and give the next.
    """

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        for option in ("softmax", "softmax_output"):
            require(
                getattr(network, option, False) is not True,
                f"MaskedActor needs logits, not probabilities: make the network with {option}=False",
            )
        self.network = network

    def forward(self, obs: Any, state: Any = None, info: Any = None) -> tuple[Tensor, Any]:
        logits, state = _outputs(self.network, obs, state, info)
        masks = torch.as_tensor(obs["mask"], dtype=torch.bool, device=logits.device)
        if masks.ndim > logits.ndim:  # A buffer with `stack_num` stacks the masks too.
            masks = masks[:, -1]
        return logits.masked_fill(~masks, -1e9), state


class Critic(nn.Module):
    """A critic that ignores the mask. `network` maps observations to one value each."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, obs: Any) -> Tensor:
        return _outputs(self.network, obs)[0]


def _outputs(network: nn.Module, obs: Any, state: Any = None, info: Any = None) -> tuple[Tensor, Any]:
    takes = inspect.signature(network.forward).parameters
    given = {name: value for name, value in (("state", state), ("info", info)) if name in takes}
    outputs = network(torch.as_tensor(obs["obs"], device=next(network.parameters()).device), **given)
    return outputs if isinstance(outputs, tuple) else (outputs, state)
