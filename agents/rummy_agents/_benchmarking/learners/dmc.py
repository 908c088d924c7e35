"""Deep Monte Carlo, in DouZero's manner: each move's value is fitted to what its episode went on to pay."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch

from rummy_agents._benchmarking.learners.action_values import (
    MAX_GRADIENT_NORM,
    ActionValues,
    MaskedArena,
    exploration_at,
)
from rummy_agents._benchmarking.learners.settings import DmcSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._training.optimizers import descend, make_optimizer
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.seeds import derive_seed


class Moves(NamedTuple):
    rows: Floats
    actions: Numbers
    returns: Floats


class Episodes:
    """Holds each move back until its episode is over and its return is known."""

    def __init__(self, gamma: float) -> None:
        self._gamma = gamma
        self._steps: list[tuple[Floats, Numbers, Floats, Flags, Flags]] = []

    def add(self, rows: Floats, actions: Numbers, rewards: Floats, ended: Flags) -> None:
        self._steps.append((rows, actions, rewards, ended, np.ones_like(ended)))

    def take_finished(self) -> Moves:
        """The moves of every episode that has ended since the last call."""
        tables = len(self._steps[0][1])
        parts, returns, known = [], np.zeros(tables, np.float32), np.zeros(tables, np.bool_)
        for rows, actions, rewards, ended, waiting in reversed(self._steps):
            returns[ended] = 0
            returns *= self._gamma
            returns += rewards
            known |= ended
            ready = waiting & known
            waiting &= ~ready
            parts.append((rows[ready], actions[ready], returns[ready]))
        self._steps = [step for step in self._steps if step[-1].any()]
        return Moves(*map(np.concatenate, zip(*parts, strict=True)))


def learn(trial: Trial, **keys: Any) -> Iterator[LearnedAgent]:
    settings, random = DmcSettings.checked(keys), np.random.default_rng(derive_seed(trial.seed, "dmc"))
    values = ActionValues(trial, settings)
    arena = MaskedArena(trial, settings, values.network.encoding)
    optimizer = make_optimizer(settings.optimizer, values.parameters())
    episodes, rows = Episodes(settings.gamma), arena.reset()
    while trial.steps_left >= settings.tables * settings.rollout:
        left, exploration = trial.steps_left / trial.task.steps, exploration_at(settings, trial)
        for _ in range(settings.rollout):
            actions = values.choose(rows, exploration, random)
            next_rows, rewards, ended = arena.step(actions)
            episodes.add(rows, actions, rewards, ended)
            rows = next_rows
        for batch in _minibatches(episodes.take_finished(), settings, random):
            loss = (
                (values.of_moves(batch.rows, batch.actions) - torch.as_tensor(batch.returns)).square().mean()
            )
            descend(optimizer, loss, settings.learning_rate * left, MAX_GRADIENT_NORM)
        yield values.agent("dmc", trial.task.steps - trial.steps_left)


def _minibatches(moves: Moves, settings: DmcSettings, random: np.random.Generator) -> Iterator[Moves]:
    size = len(moves.actions)
    for _ in range(settings.epochs if size else 0):
        for part in np.array_split(random.permutation(size), max(1, round(size / settings.minibatch))):
            yield Moves._make(column[part] for column in moves)
