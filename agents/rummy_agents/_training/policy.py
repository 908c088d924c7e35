"""A policy and a rollout buffer for MaskablePPO that work on lists of legal moves, not on dense masks."""

from collections.abc import Generator
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.buffers import RolloutBuffer
from torch import Tensor

from rummy_agents._networks.in_torch import Network
from rummy_agents._networks.moves import NO_ACTION, legal_lists
from rummy_env._support.arrays import Numbers

_IMPOSSIBLE = -1e8  # A logit whose probability is 0, and whose entropy term is 0 too, not NaN.


class ListPolicy(MaskableActorCriticPolicy):
    """One of our networks behind the three methods that MaskablePPO calls."""

    def __init__(self, *arguments: Any, network: Network, random: np.random.Generator) -> None:
        super().__init__(*arguments)
        self.network, self.random = network, random
        self.optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)

    def _build(self, lr_schedule: Any) -> None:
        """The network comes ready."""

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, ...]:  # type: ignore[override]
        lists = legal_lists(action_masks)
        log_chances, values = self.log_chances(obs, lists)
        noise = 0 if deterministic else self.random.gumbel(size=lists.shape)
        chosen = np.arange(len(lists)), (log_chances.cpu().numpy() + noise).argmax(axis=1)
        return torch.as_tensor(lists[chosen]), values, log_chances[chosen]

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Here `action_masks` are the lists that `ListBuffer` keeps."""
        log_chances, values = self.log_chances(obs, action_masks)
        taken = torch.as_tensor(action_masks, device=self.device) == actions[:, None]
        return values, (log_chances * taken).sum(1), -(log_chances.exp() * log_chances).sum(1)

    def predict_values(self, obs: Any) -> Tensor:
        return self.network(obs, np.full((len(obs), 1), NO_ACTION))[1]

    def log_chances(self, inputs: Tensor, lists: Numbers) -> tuple[Tensor, Tensor]:
        logits, values = self.network(inputs, lists)
        padding = torch.as_tensor(lists == NO_ACTION, device=logits.device)
        return logits.masked_fill(padding, _IMPOSSIBLE).log_softmax(1), values


class ListBuffer(MaskableRolloutBuffer):
    """Allocates once, copies a minibatch once, and shuffles with a generator that the trainer seeds."""

    def __init__(self, *arguments: Any, random: np.random.Generator, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        RolloutBuffer.reset(self)
        self.random = random

    def reset(self) -> None:
        self.pos, self.full = 0, False
        self._lists: list[Numbers] = []

    def add(self, *arguments: Any, action_masks: Any = None, **keywords: Any) -> None:
        self._lists.append(legal_lists(action_masks))
        RolloutBuffer.add(self, *arguments, **keywords)

    def get(self, batch_size: int | None = None) -> Generator[MaskableRolloutBufferSamples, None, None]:  # type: ignore[override]
        size = self.buffer_size * self.n_envs
        lists = np.full(
            (self.buffer_size, self.n_envs, max(step.shape[1] for step in self._lists)), NO_ACTION
        )
        for time, step in enumerate(self._lists):
            lists[time, :, : step.shape[1]] = step
        inputs, lists = self.observations.reshape(size, -1), lists.reshape(size, -1)
        columns = (self.actions, self.values, self.log_probs, self.advantages, self.returns)
        arrays = (inputs, *(column.reshape(size) for column in columns))
        # Equal parts, so that no last minibatch is too small to normalise.
        for rows in np.array_split(self.random.permutation(size), max(1, size // (batch_size or size))):
            tensors = (torch.as_tensor(array.take(rows, axis=0), device=self.device) for array in arrays)
            yield MaskableRolloutBufferSamples._make((*tensors, lists[rows]))
