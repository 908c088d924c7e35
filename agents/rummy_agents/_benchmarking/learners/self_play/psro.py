"""Policy-space response oracles (Lanctot et al., arXiv 1711.00832). The seats share one population.

In each iteration an oracle learns a best response to the meta-strategy, by DQN, and joins the population.
Simulated hands fill in its row of the meta-game, whose Nash equilibrium is the next meta-strategy. That
mixture is the player that is scored. Its members are saved in the trial's folder, under their names.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from rummy_agents._benchmarking.learners.self_play.networks import as_agent, new_network
from rummy_agents._benchmarking.learners.self_play.q_learning import Dqn
from rummy_agents._benchmarking.learners.self_play.settings import PsroSettings
from rummy_agents._benchmarking.trial import Trial
from rummy_agents._networks.agent import LearnedAgent
from rummy_env._support.seeds import derive_seed

Mixture = dict[LearnedAgent, float]

_SIMULATION_TABLES = 32  # Few, so that the hands which are cut off at the end are a small part of all.
_MARGIN = 0.01  # Of the budget. It stays unplanned, since a step's cost is known only once it is made.
_LEAST_MARGIN = 10 * _SIMULATION_TABLES


def learn(trial: Trial, **keys: Any) -> Iterator[Mixture]:
    settings, random = PsroSettings.checked(keys), np.random.default_rng(derive_seed(trial.seed, "psro"))
    margin = max(_MARGIN * trial.task.steps, _LEAST_MARGIN)
    budget, iterations = trial.task.steps - margin, settings.iterations
    pairs = iterations * (iterations + 1) // 2
    steps_a_pair = settings.simulation_share * budget / pairs

    population = [as_agent(new_network(trial, settings, "policy"), trial, "member-0.safetensors")]
    payoffs, meta_strategy, oracle = np.zeros((iterations + 1, iterations + 1)), np.ones(1), None
    for new in range(1, iterations + 1):
        if oracle is None or not settings.warm_start:
            oracle = Dqn(trial, settings, random, f"oracle {new}")
        gamma = settings.meta_exploration
        opponents = mixture(population, (1 - gamma) * meta_strategy + gamma / new)
        pairs -= new
        free = trial.steps_left - margin - (pairs + new) * steps_a_pair
        train_oracle(oracle, opponents, free / (iterations + 1 - new), trial, settings)
        response = as_agent(oracle.network, trial, f"member-{new}.safetensors", pure=True)

        for old, member in enumerate(population):
            payoffs[new, old] = simulate(response, member, steps_a_pair, trial)
            payoffs[old, new] = -payoffs[new, old]
        population.append(response)
        meta_strategy = nash_equilibrium(payoffs[: new + 1, : new + 1])
        for member in (player := mixture(population, meta_strategy)):
            member.weights.save(trial.folder / member.name)
        yield player


def train_oracle(oracle: Dqn, opponents: Mixture, steps: float, trial: Trial, settings: PsroSettings) -> None:
    env, end = trial.env(settings.tables, settings.encoding, opponents), trial.steps_left - steps
    observations: Any = env.reset()
    masks = env.action_masks()
    while (left := (trial.steps_left - end) / steps) > 0:
        for _ in range(settings.rollout):
            actions, before = oracle.act(observations, masks, settings.epsilon), (observations, masks)
            observations, rewards, terminated, _ = env.step(actions)
            oracle.remember(*before, actions, rewards, terminated, observations, masks := env.action_masks())
        oracle.update(settings.learning_rate * left)


def simulate(player: LearnedAgent, opponent: LearnedAgent, steps: float, trial: Trial) -> float:
    """The player's mean reward a hand, from either seat."""
    env, end = trial.env(_SIMULATION_TABLES, player.encoding, opponent), trial.steps_left - steps
    observations: Any = env.reset()
    total, hands = 0.0, 0
    while trial.steps_left > end:
        observations, rewards, terminated, _ = env.step(player(observations, env.action_masks()))
        total, hands = total + rewards.sum(), hands + terminated.sum()
    return total / max(hands, 1)


def nash_equilibrium(payoffs: NDArray[np.float64]) -> NDArray[np.float64]:
    """The meta-game is symmetric and zero-sum, so an equilibrium is any mixture that no member beats."""
    zeros, ones = np.zeros(len(payoffs)), np.ones((1, len(payoffs)))
    return linprog(zeros, A_ub=payoffs, b_ub=zeros, A_eq=ones, b_eq=[1]).x


def mixture(population: list[LearnedAgent], weights: NDArray[np.float64]) -> Mixture:
    return {member: weight for member, weight in zip(population, weights.tolist(), strict=True) if weight > 0}
