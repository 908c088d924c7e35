"""Magnetic mirror descent (Sokota et al., arXiv 2206.05825), with one policy in every seat.

An update maximises  E[advantage] - temperature * KL(policy, magnet) - kl_weight * KL(policy, last policy).
The paper calls the temperature alpha, and `kl_weight` is 1 / eta. The magnet is the uniform policy. The
temperature falls over the run, so that the regularised equilibrium moves towards the game's own.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from torch import Tensor

from rummy_agents._benchmarking.learners.self_play.networks import (
    MAX_GRADIENT_NORM,
    as_agent,
    new_network,
    share_left,
)
from rummy_agents._benchmarking.learners.self_play.rollouts import Rollouts, of_actions
from rummy_agents._benchmarking.learners.self_play.settings import MmdSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._training.optimizers import descend, make_optimizer


def learn(trial: Trial, **keys: Any) -> Iterator[LearnedAgent]:
    settings = MmdSettings.checked(keys)
    network = new_network(trial, settings, "policy")
    optimizer = make_optimizer(settings.optimizer, network.parameters())
    rollouts = Rollouts(trial, settings, network)
    while trial.steps_left >= settings.tables * settings.rollout:
        left = share_left(trial)
        temperature = float(np.interp(left, [0, 1], [settings.final_temperature, settings.temperature]))
        for moves in rollouts.minibatches():
            logits, values = network(moves.observations, moves.masks)
            log_probs, log_magnet = logits.log_softmax(1), -moves.masks.sum(1, keepdim=True).log()
            ratios = of_actions(log_probs - moves.log_probs, moves.actions).exp()
            objective = (
                ratios * moves.advantages
                - temperature * divergence(log_probs, log_magnet)
                - settings.kl_weight * divergence(log_probs, moves.log_probs)
            )
            value_loss = (values - moves.returns).square() / 2
            descend(
                optimizer, (value_loss - objective).mean(), settings.learning_rate * left, MAX_GRADIENT_NORM
            )
        yield as_agent(network, trial, "mmd")


def divergence(log_p: Tensor, log_q: Tensor) -> Tensor:
    """KL(p, q) in each row. An illegal move has a p of 0, and adds nothing."""
    return (log_p.softmax(1) * (log_p - log_q)).sum(1)
