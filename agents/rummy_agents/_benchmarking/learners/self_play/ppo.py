"""Proximal policy optimisation (Schulman et al., arXiv 1707.06347), with one policy in every seat."""

from collections.abc import Iterator
from typing import Any

import torch

from rummy_agents._benchmarking.learners.self_play.networks import (
    MAX_GRADIENT_NORM,
    as_agent,
    new_network,
    share_left,
)
from rummy_agents._benchmarking.learners.self_play.rollouts import Rollouts, of_actions
from rummy_agents._benchmarking.learners.self_play.settings import PpoSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._training.optimizers import descend, make_optimizer


def learn(trial: Trial, **keys: Any) -> Iterator[LearnedAgent]:
    settings = PpoSettings.checked(keys)
    network = new_network(trial, settings, "policy")
    optimizer = make_optimizer(settings.optimizer, network.parameters())
    rollouts = Rollouts(trial, settings, network)
    while trial.steps_left >= settings.tables * settings.rollout:
        learning_rate = settings.learning_rate * share_left(trial)
        for moves in rollouts.minibatches():
            logits, values = network(moves.observations, moves.masks)
            log_probs = logits.log_softmax(1)
            ratios = of_actions(log_probs - moves.log_probs, moves.actions).exp()
            clipped = ratios.clamp(1 - settings.clip, 1 + settings.clip)
            surrogate = torch.min(ratios * moves.advantages, clipped * moves.advantages)
            entropy = -(logits.softmax(1) * log_probs).sum(1)
            value_loss = (values - moves.returns).square() / 2
            loss = (value_loss - surrogate - settings.entropy * entropy).mean()
            descend(optimizer, loss, learning_rate, MAX_GRADIENT_NORM)
        yield as_agent(network, trial, "ppo")
