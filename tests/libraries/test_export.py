"""`save_mlp` writes a file that plays as the network does, or refuses."""

import numpy as np
import pytest
import torch
from torch import nn

import rummy_agents
from rummy_agents.export import save_mlp
from rummy_env import Batch, Game, GinRules, InputError, Rules

INPUTS, ACTIONS = Game(seed=0).observe(0).size, 511


def mlp(inputs=INPUTS, outputs=ACTIONS, activation=nn.ReLU):
    shared = activation()
    inner = nn.Sequential(nn.Linear(16, 8, bias=False), shared)
    return nn.Sequential(nn.Linear(inputs, 16), shared, nn.Dropout(), inner, nn.Linear(8, outputs))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(
    ("rules", "activation"),
    [
        (Rules(), nn.ReLU),
        (Rules(), nn.ELU),
        (Rules(), nn.SiLU),
        (Rules(players=4), nn.Tanh),
        (GinRules(), nn.LeakyReLU),
    ],
)
def test_the_file_plays_as_the_network_does(rules, activation, tmp_path):
    batch = Batch(rules, size=64, seed=3)
    for _ in range(11):
        step = batch.step(batch.sample())
    inputs, actions = step.observations.shape[1], step.masks.shape[1]
    policy, value = mlp(inputs, actions, activation), mlp(inputs, 1, activation)
    save_mlp(tmp_path / "agent.safetensors", policy, value, rules)
    assert all(part.training for part in policy.modules())

    agent = rummy_agents.load(tmp_path / "agent.safetensors", rules)
    observations, masks = torch.from_numpy(step.observations), torch.from_numpy(step.masks)
    with torch.no_grad():
        odds = policy.eval()(observations).masked_fill(~masks, -torch.inf).softmax(1)
        points = 100 * value.eval()(observations)[:, 0]
    np.testing.assert_allclose(agent.probabilities(step.observations, step.masks), odds, atol=1e-5)
    np.testing.assert_allclose(agent.values(step.observations, step.masks), points, atol=1e-3)


def test_one_layer_of_doubles_with_no_value_network_is_enough(tmp_path):
    save_mlp(path := tmp_path / "agent.safetensors", nn.Linear(INPUTS, ACTIONS).double())
    assert rummy_agents.evaluate(path, "greedy", deals=2).hands == 4


class Negated(nn.Linear):
    def forward(self, x):
        return -super().forward(x)


class Wrapped(nn.Module):
    def __init__(self, finish):
        super().__init__()
        self.layers, self.finish = mlp(), finish

    def forward(self, x):
        return self.finish(self.layers(x))


def with_nan():
    policy = mlp()
    policy[0].weight.data[0, 0] = torch.nan
    return policy


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "policy.pt", "must be a torch module"),
        (lambda: mlp(inputs=5), "these rules need"),
        (lambda: mlp(outputs=52), "these rules need"),
        (lambda: nn.Sequential(nn.LayerNorm(INPUTS), mlp()), "has a LayerNorm"),
        (lambda: Negated(INPUTS, ACTIONS), "has a Negated"),
        (lambda: nn.Sequential(mlp(outputs=4), nn.Tanh(), nn.Linear(4, ACTIONS)), "mixes the activations"),
        (lambda: nn.Sequential(mlp(), nn.ReLU()), "something other than its layers"),
        (lambda: mlp(activation=lambda: nn.LeakyReLU(0.3)), "something other than its layers"),
        (lambda: Wrapped(lambda logits: logits.softmax(1)), "something other than its layers"),
        (lambda: Wrapped(lambda logits: (logits, None)), "give a tensor"),
        (nn.ReLU, "policy_out is missing"),
        (with_nan, "NaN"),
    ],
)
def test_any_other_network_is_refused_and_the_old_file_stays(make, message, tmp_path):
    (path := tmp_path / "agent.safetensors").write_text("old")
    with pytest.raises(InputError, match=f"Cannot save this network: .*{message}"):
        save_mlp(path, make())
    assert path.read_text() == "old"
