"""Neural fictitious self-play (Heinrich and Silver, arXiv 1603.01121). The seats share their networks.

For each episode a seat plays its best response with probability `anticipatory` (the paper's eta), and
otherwise its average policy. The best response learns by DQN from all moves. The average policy learns to
imitate a uniform sample of all that the best response has ever played, and is the player that is scored.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from rummy_agents._benchmarking.learners.self_play.networks import (
    MAX_GRADIENT_NORM,
    as_agent,
    new_network,
    sample_actions,
    share_left,
)
from rummy_agents._benchmarking.learners.self_play.q_learning import CircularBuffer, Dqn
from rummy_agents._benchmarking.learners.self_play.settings import NfspSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._training.optimizers import descend, make_optimizer
from rummy_env._support.arrays import Numbers
from rummy_env._support.seeds import derive_seed


class Reservoir(CircularBuffer):
    """Reservoir sampling: every row that was ever added is equally likely to be here."""

    def places(self, numbers: Numbers) -> Numbers:
        return np.where(numbers < self.capacity, numbers, self.random.integers(numbers + 1))


def learn(trial: Trial, **keys: Any) -> Iterator[LearnedAgent]:
    settings, random = NfspSettings.checked(keys), np.random.default_rng(derive_seed(trial.seed, "nfsp"))
    best_response, average = Dqn(trial, settings, random, "response"), new_network(trial, settings, "policy")
    optimizer = make_optimizer(settings.optimizer, average.parameters())
    reservoir = Reservoir(settings.reservoir, random)

    tracker, tables = trial.tracker(settings.tables, settings.encoding), np.arange(settings.tables)
    step = tracker.batch.observe()
    responds = random.random(step.rewards.shape) < settings.anticipatory  # By table and seat.
    while trial.steps_left >= settings.tables * settings.rollout:
        left = share_left(trial)
        for _ in range(settings.rollout):
            with torch.no_grad():
                actions = sample_actions(average(step.observations, step.masks)[0], random)
            if (rows := responds[tables, step.players]).any():
                seen = step.observations[rows], step.masks[rows]
                actions[rows] = best_response.act(*seen, settings.epsilon * left)
                reservoir.add(*seen, actions[rows])
            step, moves = tracker.step(actions)
            made = moves.observations, moves.masks, moves.actions, moves.rewards, moves.terminated
            best_response.remember(*made, moves.next_observations, moves.next_masks)
            responds[step.terminated] = random.random(responds[step.terminated].shape) < settings.anticipatory

        minibatches = best_response.update(settings.learning_rate * left)
        for _ in range(minibatches if reservoir.added else 0):
            observations, masks, played = reservoir.sample(settings.minibatch)
            loss = torch.nn.functional.cross_entropy(average(observations, masks)[0], played)
            descend(optimizer, loss, settings.average_learning_rate * left, MAX_GRADIENT_NORM)
        yield as_agent(average, trial, "nfsp")
