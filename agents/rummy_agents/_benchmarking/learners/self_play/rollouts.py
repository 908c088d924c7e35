"""What PPO and MMD share: one policy plays every seat, and each move gets its advantage."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rummy_agents._benchmarking.learners.self_play.networks import Network, reward_scale, sample_actions
from rummy_agents._benchmarking.learners.self_play.settings import PolicyGradientSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_env._support.arrays import Floats
from rummy_env._support.seeds import derive_seed
from rummy_env.transitions import Transitions


class Moves(NamedTuple):
    observations: Tensor
    masks: Tensor
    actions: Tensor
    log_probs: Tensor  # Of every action, under the policy that played.
    advantages: Tensor
    returns: Tensor


class Rollouts:
    def __init__(self, trial: Trial, settings: PolicyGradientSettings, network: Network) -> None:
        self._settings, self._network, self._reward_scale = settings, network, reward_scale(trial)
        self._tracker = trial.tracker(settings.tables, settings.encoding)
        self._step = self._tracker.batch.observe()
        self._random = np.random.default_rng(derive_seed(trial.seed, "rollouts"))

    def minibatches(self) -> Iterator[Moves]:
        """Play `rollout` steps at every table, and go through them `epochs` times."""
        moves = self._with_advantages(self._play())
        size = len(moves.actions)
        for _ in range(self._settings.epochs if size > 1 else 0):
            parts = max(1, round(size / self._settings.minibatch))
            for rows in np.array_split(self._random.permutation(size), parts):
                batch = Moves._make(column[rows] for column in moves)
                spread = batch.advantages.std(correction=0) + 1e-8
                yield batch._replace(advantages=(batch.advantages - batch.advantages.mean()) / spread)

    @torch.no_grad()
    def _play(self) -> list[tuple[Transitions, Floats]]:
        """Each step's transitions, with the values of their next observations."""
        played = []
        logits, values = self._network(self._step.observations, self._step.masks)
        for _ in range(self._settings.rollout):
            kept = {"log_probs": logits.log_softmax(1).numpy(), "values": values.numpy()}
            self._step, transitions = self._tracker.step(sample_actions(logits, self._random), **kept)
            logits, values = self._network(self._step.observations, self._step.masks)
            played.append((transitions, values.numpy()[transitions.tables]))
        return played

    def _with_advantages(self, played: list[tuple[Transitions, Floats]]) -> Moves:
        """Generalised advantage estimation. A move's successor is the same seat's next move at its table."""
        later, rows = np.zeros_like(self._step.rewards), []
        for moves, next_values in reversed(played):
            seats, values = (moves.tables, moves.seats), moves.extras["values"]
            future = (next_values + self._settings.gae_lambda * later[seats]) * ~moves.terminated
            later[seats] = advantages = self._reward_scale * moves.rewards + future - values
            made = moves.observations, moves.masks, moves.actions, moves.extras["log_probs"]
            rows.append((*made, advantages, advantages + values))
        return Moves._make(torch.from_numpy(np.concatenate(column)) for column in zip(*rows, strict=True))


def of_actions(per_action: Tensor, actions: Tensor) -> Tensor:
    return per_action.gather(1, actions[:, None])[:, 0]
