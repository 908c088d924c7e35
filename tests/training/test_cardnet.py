"""The public card network, and its policy for stock MaskablePPO."""

import copy
import pickle

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from rummy_agents import load
from rummy_agents.cardnet import CardNetwork, CardPolicy
from rummy_env import Batch, GinRules, InputError, Rules
from rummy_env.games import encoding_of
from rummy_env.sb3 import RummyVecEnv
from sample_games import for_some_rules


def positions(rules):
    """Plain observations, the network's inputs and the masks, from every phase."""
    batch = Batch(rules, 96, seed=0)
    for _ in range(40):
        step = batch.step(batch.sample())
    inputs = encoding_of(rules, "cards").from_plain(step.observations, step.masks)
    return step.observations, torch.as_tensor(inputs), torch.as_tensor(step.masks)


def cards_env(rules):
    return RummyVecEnv(16, "greedy", rules=rules, encoding="cards")


def network_for(rules):
    network = CardNetwork(rules, 9, 20, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        network.card_out.weight *= 20  # So that the moves differ clearly.
    return network


@for_some_rules
def test_the_compiled_layers_give_the_outputs_and_gradients_of_the_plain_ones(rules):
    _, inputs, masks = positions(rules)
    fused, found = network_for(rules), []
    direction = torch.randn(masks.shape, generator=torch.Generator().manual_seed(1))
    for network in (fused, copy.deepcopy(fused).double()):
        logits, values = network(inputs, masks)
        assert ((logits > -1e8) == masks).all()
        loss = (logits * direction)[masks].sum() + values.square().sum()
        found.append([logits, values, *torch.autograd.grad(loss, list(network.parameters()))])
    torch.testing.assert_close(*found, check_dtype=False, atol=1e-3, rtol=1e-4)


def test_it_takes_any_leading_dimensions_and_works_under_vmap_and_pickle():
    (_, inputs, masks), network = positions(Rules()), network_for(Rules())
    logits, values = network(inputs, masks)
    grid = inputs.view(8, 12, -1), masks.view(8, 12, -1)
    for outputs in (network(*grid), torch.vmap(network)(*grid), pickle.loads(pickle.dumps(network))(*grid)):
        torch.testing.assert_close(
            outputs, (logits.view(8, 12, -1), values.view(8, 12)), atol=1e-4, rtol=1e-4
        )
    torch.testing.assert_close(network(inputs[3].numpy(), masks[3].numpy().astype(np.int8))[1], values[3])
    assert network(inputs[:0], masks[:0])[0].shape == (0, 511)


@for_some_rules
def test_a_saved_network_plays_as_it_does(rules, tmp_path):
    (observations, inputs, masks), network = positions(rules), network_for(rules)
    network.save(tmp_path / "net.safetensors")
    agent, (logits, values) = load(tmp_path / "net.safetensors", rules), network(inputs, masks)
    assert np.allclose(agent.probabilities(observations, masks), logits.softmax(1).detach(), atol=1e-5)
    assert np.allclose(agent.values(observations, masks), 100 * values.detach(), atol=1e-3)


def test_mistakes_are_named(tmp_path):
    observations, _, masks = positions(Rules())
    with pytest.raises(InputError, match=r'encoding="cards".*\(96, 703\)'):
        CardNetwork()(observations, masks)
    with pytest.raises(InputError, match="card_width"):
        CardNetwork(card_width=0)
    with pytest.raises(InputError, match="for rummy, not gin"):
        CardNetwork().save(tmp_path / "net.safetensors", GinRules())
    with pytest.raises(InputError, match='encoding="cards"'):
        MaskablePPO(CardPolicy, RummyVecEnv(2))
    with pytest.raises(InputError, match="card width, context width"):
        MaskablePPO(CardPolicy, cards_env(Rules()), policy_kwargs={"net_arch": {"pi": [8], "vf": [8]}})
    with pytest.raises(InputError, match="activation_fn"):
        MaskablePPO(CardPolicy, cards_env(Rules()), policy_kwargs={"activation_fn": torch.nn.ELU})


@pytest.mark.parametrize("rules", [Rules(players=3), GinRules()], ids=["rummy", "gin"])
def test_stock_maskable_ppo_trains_saves_and_loads_the_policy(rules, tmp_path):
    model = MaskablePPO(CardPolicy, cards_env(rules), n_steps=16, policy_kwargs={"net_arch": [8, 12]}, seed=0)
    before = copy.deepcopy(model.policy.state_dict())
    model.learn(512).save(tmp_path / "model.zip")
    assert all(name.startswith("network.") for name in before)
    assert not any(torch.equal(before[name], tensor) for name, tensor in model.policy.state_dict().items())

    _, inputs, masks = positions(rules)
    policy, (logits, values) = (
        MaskablePPO.load(tmp_path / "model.zip").policy,
        model.policy.network(inputs, masks),
    )
    moves = torch.distributions.Categorical(logits=logits)
    assert (
        policy.predict(inputs.numpy(), deterministic=True, action_masks=masks)[0] == logits.argmax(1).numpy()
    ).all()
    actions, played_values, log_chances = policy(inputs, action_masks=masks.numpy())
    expected = values[:, None], moves.log_prob(actions), moves.entropy()
    torch.testing.assert_close(policy.evaluate_actions(inputs, actions, masks.float()), expected)
    torch.testing.assert_close((played_values, log_chances), expected[:2])
    torch.testing.assert_close(policy.predict_values(inputs), expected[0])
