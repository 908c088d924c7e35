"""What NFSP and PSRO share: a best response by DQN, with masks in exploration and in the targets."""

import copy
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rummy_agents._benchmarking.learners.self_play.networks import (
    MAX_GRADIENT_NORM,
    Network,
    new_network,
    reward_scale,
)
from rummy_agents._benchmarking.learners.self_play.rollouts import of_actions
from rummy_agents._benchmarking.learners.self_play.settings import QSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.in_torch import IMPOSSIBLE
from rummy_agents._training.optimizers import descend, make_optimizer
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.memory import require_memory


class CircularBuffer:
    """The latest `capacity` rows of some columns."""

    def __init__(self, capacity: int, random: np.random.Generator) -> None:
        self.capacity, self.added, self.random = capacity, 0, random
        self._columns: list[NDArray[Any]] = []

    def add(self, *columns: NDArray[Any]) -> None:
        if not self._columns and len(columns[0]):
            size = self.capacity * sum(column[0].nbytes for column in columns)
            require_memory(size, f"A buffer of {self.capacity:,} steps")
            self._columns = [np.zeros((self.capacity, *new.shape[1:]), new.dtype) for new in columns]
        places = self.places(self.added + np.arange(len(columns[0])))
        kept = places < self.capacity
        for stored, new in zip(self._columns, columns, strict=False):
            stored[places[kept]] = new[kept]
        self.added += len(places)

    def places(self, numbers: Numbers) -> Numbers:
        """Where the rows with these serial numbers go. One that goes past the end is dropped."""
        return numbers % self.capacity

    def sample(self, size: int) -> list[Tensor]:
        rows = self.random.integers(min(self.added, self.capacity), size=size)
        return [torch.from_numpy(column.take(rows, axis=0)) for column in self._columns]


class Dqn:
    def __init__(self, trial: Trial, settings: QSettings, random: np.random.Generator, name: str) -> None:
        self._settings, self._random, self._reward_scale = settings, random, reward_scale(trial)
        self.network = new_network(trial, settings, name)
        self._target = copy.deepcopy(self.network)
        self._optimizer = make_optimizer(settings.optimizer, self.network.parameters())
        self.replay = CircularBuffer(settings.buffer, random)
        self._samples_due = self._refresh_due = 0.0

    @torch.no_grad()
    def act(self, observations: Floats, masks: Flags, epsilon: float) -> Numbers:
        """Each row's best move or, with probability `epsilon`, any legal move."""
        best = self.network(observations, masks)[0].numpy().argmax(axis=1)
        any_legal = (masks * (1 + self._random.random(masks.shape, np.float32))).argmax(axis=1)
        return np.where(self._random.random(len(masks)) < epsilon, any_legal, best)

    def remember(self, *transitions: NDArray[Any]) -> None:
        """Observations, masks, actions, rewards, whether terminated, next observations and next masks."""
        self.replay.add(*transitions)
        self._samples_due += self._settings.replay_ratio * len(transitions[0])
        self._refresh_due += len(transitions[0])

    def update(self, learning_rate: float) -> int:
        """Learn from `replay_ratio` samples for each new transition. Gives the number of minibatches."""
        settings = self._settings
        if self._refresh_due >= settings.target_every:
            self._target.load_state_dict(self.network.state_dict())
            self._refresh_due = 0
        minibatches, self._samples_due = divmod(self._samples_due, settings.minibatch)
        for _ in range(int(minibatches)):
            observations, masks, actions, rewards, terminated, *after = self.replay.sample(settings.minibatch)
            with torch.no_grad():
                later = action_values(self._target, *after).amax(1)
            targets = self._reward_scale * rewards + settings.gamma * ~terminated * later
            estimates = of_actions(action_values(self.network, observations, masks), actions)
            descend(self._optimizer, (estimates - targets).square().mean(), learning_rate, MAX_GRADIENT_NORM)
        return int(minibatches)


def action_values(network: Network, observations: Tensor, masks: Tensor) -> Tensor:
    """A duelling head: the value, plus a move's logit less the mean logit of the legal moves."""
    logits, values = network(observations, masks)
    mean = (logits * masks).sum(1) / masks.sum(1)
    return (logits + (values - mean)[:, None]).masked_fill(~masks, IMPOSSIBLE)
