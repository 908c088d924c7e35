"""DQN with n-step returns, and with masks in exploration and in the targets."""

import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from rummy_agents._benchmarking.learners.action_values import (
    MAX_GRADIENT_NORM,
    ActionValues,
    MaskedArena,
    exploration_at,
)
from rummy_agents._benchmarking.learners.settings import DqnSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._training.optimizers import descend, make_optimizer
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.memory import require_memory
from rummy_env._support.seeds import derive_seed


class Sample(NamedTuple):
    """A move's target is its `rewards`, plus `discounts` times the best value in `later_rows`."""

    rows: Floats
    actions: Numbers
    rewards: Floats
    discounts: Floats
    later_rows: Floats


class Replay:
    """The latest steps at every table, in a ring."""

    def __init__(self, settings: DqnSettings, rows: Floats) -> None:
        self._gamma, self._n_steps, self._time = np.float32(settings.gamma), settings.n_steps, 0
        shape = max(settings.buffer // len(rows), 1) + 1, len(rows)  # One more, for the rows now in play.
        require_memory(shape[0] * rows.nbytes, f"A buffer of {settings.buffer:,} steps")
        self._rows, self._actions = np.zeros((shape[0], *rows.shape), np.float32), np.zeros(shape, np.int64)
        self._rewards, self._ended = np.zeros(shape, np.float32), np.zeros(shape, np.bool_)
        self._rows[0] = rows

    def add(self, actions: Numbers, next_rows: Floats, rewards: Floats, ended: Flags) -> None:
        at = self._time % len(self._rows)
        self._actions[at], self._rewards[at], self._ended[at] = actions, rewards, ended
        self._time += 1
        self._rows[self._time % len(self._rows)] = next_rows

    def sample(self, size: int, random: np.random.Generator) -> Sample:
        """Each return stops early at the end of its episode, or at the newest step."""
        length, width = self._actions.shape
        times = random.integers(max(self._time - length + 1, 0), self._time, size)
        tables, first = random.integers(width, size=size), times % length
        rewards, discounts = np.zeros(size, np.float32), np.ones(size, np.float32)
        for _ in range(self._n_steps):
            going, at = times < self._time, (times % length, tables)
            rewards += going * discounts * self._rewards[at]
            discounts *= np.where(going, self._gamma * ~self._ended[at], 1)
            times += going
        later = self._rows[times % length, tables]
        return Sample(self._rows[first, tables], self._actions[first, tables], rewards, discounts, later)


def targets(frozen: ActionValues, sample: Sample) -> Tensor:
    with torch.no_grad():
        best = frozen.listed(torch.as_tensor(sample.later_rows))[1].amax(1)
    return torch.as_tensor(sample.rewards) + torch.as_tensor(sample.discounts) * best


def learn(trial: Trial, **keys: Any) -> Iterator[LearnedAgent]:
    settings, random = DqnSettings.checked(keys), np.random.default_rng(derive_seed(trial.seed, "dqn"))
    values = ActionValues(trial, settings)
    arena = MaskedArena(trial, settings, values.network.encoding)
    frozen, optimizer = copy.deepcopy(values), make_optimizer(settings.optimizer, values.parameters())
    rows, steps, steps_an_update = arena.reset(), 0, settings.tables * settings.rollout
    replay, refresh = (
        Replay(settings, rows),
        max(settings.target_every // settings.tables, 1) * settings.tables,
    )
    while trial.steps_left >= steps_an_update:
        for _ in range(settings.rollout):
            actions = values.choose(rows, exploration_at(settings, trial), random)
            rows, rewards, ended = arena.step(actions)
            replay.add(actions, rows, rewards, ended)
            steps += settings.tables
            if steps % refresh == 0:
                frozen.load_state_dict(values.state_dict())
        rate = settings.learning_rate * trial.steps_left / trial.task.steps
        for _ in range(max(1, round(settings.replay_ratio * steps_an_update / settings.minibatch))):
            sample = replay.sample(settings.minibatch, random)
            estimates = values.of_moves(sample.rows, sample.actions)
            loss = torch.nn.functional.smooth_l1_loss(estimates, targets(frozen, sample))
            descend(optimizer, loss, rate, MAX_GRADIENT_NORM)
        yield values.agent("dqn", steps)
