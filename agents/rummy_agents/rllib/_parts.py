"""The classes that an RLlib config names. Runners on other machines import them from here."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from torch import Tensor, nn

from rummy_env._support.seeds import derive_seed
from rummy_env.envs.multi_agent import RummyAECEnv

_ILLEGAL = -1e9  # Not minus infinity: an entropy would be 0 times infinity, and a last mask allows nothing.


class RummyMultiAgentEnv(PettingZooEnv):
    """Every seat is an agent. `env_config` holds the keywords of `rummy_v0.env`, and `game`."""

    def __init__(self, env_config: Mapping[str, Any] | None = None) -> None:
        super().__init__(RummyAECEnv(**(env_config or {})))
        self.possible_agents = self.env.possible_agents.copy()  # In seat order, which RLlib's set loses.
        self.agents = self.possible_agents.copy()
        self._runner = getattr(env_config, "worker_index", 0)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        """Start an episode. Each runner gets its own deals.

        RLlib's seed is the sum of a table's number and its runner's, so two runners would share deals.
        """
        if seed is not None and self._runner:
            seed = derive_seed(seed, f"runner {self._runner}")
        return super().reset(seed=seed, options=options)


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    """Two MLPs for PPO, `policy` and `value`. Illegal actions get no probability.

    `model_config` may give their hidden widths, as `policy_layers` and `value_layers`.
    """

    def setup(self) -> None:
        """Build the two networks. RLlib calls this."""
        inputs, options = self.observation_space["observation"].shape[0], self.model_config or {}
        self.policy = _mlp([inputs, *options.get("policy_layers", [128]), int(self.action_space.n)])
        self.value = _mlp([inputs, *options.get("value_layers", [64]), 1])

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Tensor]:
        seen = batch[Columns.OBS]
        logits = self.policy(seen["observation"]).masked_fill(seen["action_mask"] == 0, _ILLEGAL)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Tensor:
        """The value of each observation. RLlib calls this."""
        return self.value(batch[Columns.OBS]["observation"]).squeeze(-1)


def _mlp(widths: Sequence[int]) -> nn.Sequential:
    layers = [layer for shape in pairwise(widths) for layer in (nn.Linear(*shape), nn.ReLU())]
    return nn.Sequential(*layers[:-1])
