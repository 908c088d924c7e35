"""The networks of all four learners. `network(observations, masks)` gives masked logits, and a value."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from rummy_agents._benchmarking.learners.self_play.settings import Common
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.in_torch import CardNetwork, Mlp, weights_of
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import require
from rummy_env._support.sampling import draw_actions
from rummy_env._support.seeds import derive_seed
from rummy_env.games import POINTS_A_REWARD

Network = Mlp | CardNetwork

MAX_GRADIENT_NORM = 0.5
_SHARPNESS = 1e6  # Logits that are this many times as large leave all probability on the best move.


def new_network(trial: Trial, settings: Common, purpose: str) -> Network:
    """Its values start at 0. Until the first hands end, a policy would otherwise follow their random bias."""
    rules, generator = (
        trial.task.rules,
        torch.Generator().manual_seed(derive_seed(trial.seed, purpose) % 2**63),
    )
    network: Network
    if settings.encoding == "cards":
        network = CardNetwork(rules, generator=generator)
    else:
        network = Mlp(rules, settings.layers, generator, settings.encoding)
    torch.nn.init.zeros_(network.value_out.weight)
    return network


def sample_actions(logits: Tensor, random: np.random.Generator) -> Numbers:
    return draw_actions(logits.softmax(1).numpy(), random)


def reward_scale(trial: Trial) -> float:
    """It makes a dealt hand worth about 1, so that the same settings suit a small deck and a full one."""
    rules: Any = trial.task.rules
    mean_rank = (rules.ranks + 1) / 2
    return POINTS_A_REWARD / (rules.cards_dealt * mean_rank)


def share_left(trial: Trial) -> float:
    return trial.steps_left / trial.task.steps


def as_agent(network: Network, trial: Trial, name: str, pure: bool = False) -> LearnedAgent:
    """A copy of the network as a player. A `pure` one gives its best move the probability 1."""
    task, steps = trial.task, trial.task.steps - trial.steps_left
    finite = all(parameter.isfinite().all() for parameter in network.parameters())
    require(finite, f"Training diverged at step {steps:,}: lower the learning rate")
    weights = weights_of(network, [task.rules], [task.reward], reward_scale(trial), steps)
    weights = weights.with_logits_times(_SHARPNESS) if pure else weights
    return LearnedAgent(weights, task.rules, name, trial.seed, sample=True)
