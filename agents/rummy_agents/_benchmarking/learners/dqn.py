"""Stable-Baselines3's DQN, with masks in exploration and in the targets."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.logger import Logger
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

from rummy_agents._benchmarking.learners.action_values import ILLEGAL, ActionValues, MaskedArena
from rummy_agents._benchmarking.learners.settings import DqnSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.agent import LearnedAgent
from rummy_env._support.seeds import derive_seed


class _QNetwork(nn.Module):
    """A value for every action. An illegal one's is so low that the stock target's maximum never takes it."""

    def __init__(self, values: ActionValues, actions: int) -> None:
        super().__init__()
        self.values, self._actions = values, actions

    def forward(self, rows: Tensor) -> Tensor:
        lists, values = self.values.listed(rows)
        columns = torch.as_tensor(lists % (self._actions + 1))  # The padding goes to a spare last column.
        return values.new_full((len(rows), self._actions + 1), ILLEGAL).scatter_(1, columns, values)[:, :-1]

    def set_training_mode(self, mode: bool) -> None:
        """It has no layer that minds."""


class _Policy(DQNPolicy):
    def __init__(self, *arguments: Any, values: ActionValues, **keywords: Any) -> None:
        self._untracked = [values]  # A module cannot be assigned before `nn.Module.__init__`.
        super().__init__(*arguments, **keywords)

    def make_q_net(self) -> Any:
        return _QNetwork(copy.deepcopy(self._untracked[0]), int(self.action_space.n))  # type: ignore[attr-defined]


class MaskedDQN(DQN):
    def __init__(self, trial: Trial, settings: DqnSettings) -> None:
        seed, steps_an_update = derive_seed(trial.seed, "dqn"), settings.tables * settings.rollout
        super().__init__(
            _Policy,
            MaskedArena(trial, settings),
            learning_rate=lambda remaining: settings.learning_rate * remaining,
            buffer_size=settings.buffer,
            batch_size=settings.minibatch,
            gamma=settings.gamma,
            train_freq=settings.rollout,
            gradient_steps=max(1, round(settings.replay_ratio * steps_an_update / settings.minibatch)),
            n_steps=settings.n_steps,
            target_update_interval=settings.target_every,
            exploration_fraction=settings.exploration_share,
            exploration_final_eps=settings.exploration,
            policy_kwargs={
                "values": ActionValues(trial, settings),
                "optimizer_kwargs": {"eps": 1e-5, "fused": True},
            },
            seed=seed % 2**32,
            device="cpu",
        )
        self.set_logger(Logger(None, []))
        self.values: ActionValues = self.q_net.values  # type: ignore[assignment]
        self.exploration_rate, self._random = 1.0, np.random.default_rng(seed)

    def _sample_action(self, *_: Any) -> tuple[Any, Any]:
        actions = self.values.choose(np.asarray(self._last_obs), self.exploration_rate, self._random)
        return actions, actions


def learn(trial: Trial, **keys: Any) -> Iterator[LearnedAgent]:
    """The loop of `DQN.learn`, opened up so that it can yield."""
    settings = DqnSettings.checked(keys)
    model = MaskedDQN(trial, settings)
    _, callback = model._setup_learn(trial.task.steps)
    while trial.steps_left >= settings.tables * settings.rollout:
        model.collect_rollouts(model.env, callback, model.train_freq, model.replay_buffer)  # type: ignore[arg-type]
        model.train(model.gradient_steps, model.batch_size)
        yield model.values.agent("dqn", model.num_timesteps)
