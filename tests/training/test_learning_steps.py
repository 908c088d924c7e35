"""The arithmetic of an update."""

import numpy as np
import pytest
import torch

from rummy_agents._training.league import sample_indices
from rummy_agents._training.optimizers import descend, make_optimizer
from rummy_agents._training.trainer import estimate_advantages


def test_an_advantage_is_the_discounted_sum_of_its_episodes_errors():
    random, gamma, fade = np.random.default_rng(0), 0.9, 0.7
    rewards, values, ended = (
        random.normal(size=(12, 5)),
        random.normal(size=(13, 5)),
        random.random((12, 5)) < 0.2,
    )
    errors = rewards + gamma * values[1:] * ~ended - values[:-1]
    found = estimate_advantages(rewards, ended, values[:-1], values[-1], gamma, fade)
    for time, table in np.ndindex(found.shape):
        own = errors[time:, table][: np.append(ended[time:, table], True).argmax() + 1]
        assert found[time, table] == pytest.approx(own @ (gamma * fade) ** np.arange(len(own)), abs=1e-6)


def test_moves_are_drawn_by_their_probabilities_and_padding_never():
    logits = torch.tensor([[0.2, 0.5, 0.3, 0]]).log().clamp(-1e8).expand(20_000, 4)
    shares = np.bincount(sample_indices(logits, np.random.default_rng(0))) / 20_000
    assert shares == pytest.approx([0.2, 0.5, 0.3], abs=0.015)


def test_soap_fits_correlated_inputs_sooner_than_adam():
    generator, losses = torch.Generator().manual_seed(0), {}
    turn = torch.linalg.qr(torch.randn(12, 12, generator=generator)).Q
    inputs = torch.randn(200, 12, generator=generator) * torch.logspace(0, -2, 12) @ turn
    targets = inputs @ torch.randn(12, 12, generator=generator)
    for name in ("adam", "soap"):
        weight = torch.zeros(12, 12, requires_grad=True)
        optimizer = make_optimizer(name, [weight])
        for step in range(200):
            losses[name] = (inputs @ weight - targets).square().mean()
            descend(optimizer, losses[name], 0.1 * (1 - step / 200), max_norm=100)
    assert losses["soap"] < losses["adam"] / 2
