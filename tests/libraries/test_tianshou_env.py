from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from torch import nn

from rummy_agents import load
from rummy_agents.export import save_mlp
from rummy_agents.tianshou import Critic, MaskedActor, RummyTianshouEnv
from rummy_env import IllegalMoveError, InputError
from rummy_env.games import GAMES
from sample_games import for_each_game_and_encoding

EACH_ENCODING = pytest.mark.parametrize("encoding", ["plain", "cards", "ranked"])


@for_each_game_and_encoding
def test_it_plays_the_gymnasium_episode_with_the_mask_inside_the_observation(game, encoding):
    name = GAMES[game].gymnasium_id
    env, plain = (
        RummyTianshouEnv(game=game, encoding=encoding),
        gymnasium.make(name, opponent="expert", encoding=encoding),
    )
    env.set_opponents("expert")
    assert (env.opponents, env.encoding) == ([("expert", 1)], encoding)
    (seen, _), (observation, info) = env.reset(seed=4), plain.reset(seed=4)
    random, ended = np.random.default_rng(0), False
    while not ended:
        assert seen in env.observation_space
        assert np.array_equal(seen["obs"], observation)
        assert np.array_equal(seen["mask"], info["action_mask"])
        action = random.choice(seen["mask"].nonzero()[0])
        seen, reward, ended, *_ = env.step(action)
        observation, *outcome, _, info = plain.step(action)
        assert outcome == [reward, ended]
    assert seen["mask"].nonzero()[0].tolist() == [0]


def test_the_actor_gives_odds_to_the_legal_actions_alone():
    seen = {key: array[None] for key, array in RummyTianshouEnv().reset(seed=0)[0].items()}
    inputs, actions = seen["obs"].size, seen["mask"].size
    logits, _ = MaskedActor(nn.Linear(inputs, actions))(seen)
    assert np.array_equal(logits.softmax(1) > 0, seen["mask"])
    assert Critic(nn.Linear(inputs, 1))(seen).shape == (1, 1)


@EACH_ENCODING
@pytest.mark.filterwarnings("ignore")
def test_it_passes_gymnasiums_checker(encoding):
    from gymnasium.utils.env_checker import check_env

    check_env(RummyTianshouEnv(encoding=encoding), skip_render_check=True)


def tables(encoding="ranked", vector="DummyVectorEnv", **keywords):
    """Two tables that refuse illegal moves, and the shapes of a network for them."""
    import tianshou.env

    make = partial(RummyTianshouEnv, encoding=encoding, illegal_action="raise", **keywords)
    envs, env = getattr(tianshou.env, vector)([make] * 2), make()
    envs.seed(0)
    return envs, {"state_shape": env.observation_space["obs"].shape, "action_shape": env.action_space.n}


def ppo_learns(envs, actor, critic, **buffer_options):
    from tianshou.algorithm import PPO
    from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
    from tianshou.algorithm.optim import AdamOptimizerFactory
    from tianshou.data import Collector, VectorReplayBuffer
    from tianshou.trainer import OnPolicyTrainerParams

    policy = DiscreteActorPolicy(actor=MaskedActor(actor), action_space=envs.action_space[0])
    ppo = PPO(policy=policy, critic=Critic(critic), optim=AdamOptimizerFactory())
    before = [next(network.parameters()).clone() for network in (actor, critic)]
    collector = Collector(ppo, envs, VectorReplayBuffer(200, 2, **buffer_options))
    sizes = {"max_epochs": 1, "epoch_num_steps": 200, "collection_step_num_env_steps": 200}
    ppo.run_training(OnPolicyTrainerParams(training_collector=collector, **sizes))
    return not any(map(torch.equal, before, (next(network.parameters()) for network in (actor, critic))))


@pytest.mark.libraries
@EACH_ENCODING
@pytest.mark.parametrize("heads", [False, True])
def test_tianshous_own_networks_learn_and_are_saved(encoding, heads, tmp_path):
    from tianshou.utils.net.common import Net
    from tianshou.utils.net.discrete import DiscreteActor, DiscreteCritic

    envs, shapes = tables(encoding)
    net = partial(Net, state_shape=shapes["state_shape"], hidden_sizes=[8])
    actor, critic = net(action_shape=shapes["action_shape"]), net(action_shape=1)
    if heads:
        actor = DiscreteActor(preprocess_net=net(), action_shape=shapes["action_shape"], softmax_output=False)
        critic = DiscreteCritic(preprocess_net=net())
    assert ppo_learns(envs, actor, critic)
    save_mlp(tmp_path / "net.safetensors", actor, critic)
    agent, (seen, _) = load(tmp_path / "net.safetensors"), RummyTianshouEnv(encoding=encoding).reset(seed=0)
    seen = {key: array[None] for key, array in seen.items()}
    odds = MaskedActor(actor)(seen)[0].softmax(1).detach()
    np.testing.assert_allclose(agent.probabilities(seen["obs"], seen["mask"]), odds, atol=1e-5)


@pytest.mark.libraries
def test_a_network_that_gives_probabilities_is_refused():
    from tianshou.utils.net.common import Net
    from tianshou.utils.net.discrete import DiscreteActor

    with pytest.raises(InputError, match="softmax=False"):
        MaskedActor(Net(state_shape=3, action_shape=2, softmax=True))
    with pytest.raises(InputError, match="softmax_output=False"):
        MaskedActor(DiscreteActor(preprocess_net=Net(state_shape=3, hidden_sizes=[2]), action_shape=2))


@pytest.mark.libraries
def test_a_recurrent_network_keeps_its_state_and_learns_from_stacked_steps():
    from tianshou.utils.net.common import Recurrent

    envs, shapes = tables()
    lstm = partial(Recurrent, layer_num=1, hidden_layer_size=8, state_shape=shapes["state_shape"])
    network, env = lstm(action_shape=shapes["action_shape"]), RummyTianshouEnv(encoding="ranked")
    actor, state, steps = MaskedActor(network), None, [env.reset(seed=0)[0], env.step(0)[0]]
    for seen in steps:
        logits, state = actor({key: array[None] for key, array in seen.items()}, state)
    stacked = {key: np.stack([seen[key] for seen in steps])[None] for key in ("obs", "mask")}
    torch.testing.assert_close(logits, actor(stacked)[0])
    assert ppo_learns(envs, network, lstm(action_shape=1), stack_num=3)


@pytest.mark.libraries
@EACH_ENCODING
def test_dqn_explores_within_the_masks_but_a_random_collection_does_not(encoding):
    from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
    from tianshou.data import Collector, VectorReplayBuffer
    from tianshou.utils.net.common import Net

    envs, shapes = tables(encoding)
    policy = DiscreteQLearningPolicy(model=Net(**shapes), action_space=envs.action_space[0], eps_inference=1)
    collector = Collector(policy, envs, VectorReplayBuffer(200, 2), exploration_noise=True)
    assert collector.collect(n_step=200, reset_before_collect=True).n_collected_episodes
    with pytest.raises(IllegalMoveError):
        collector.collect(n_step=200, random=True)


@pytest.mark.libraries
@pytest.mark.parametrize("vector", ["DummyVectorEnv", "SubprocVectorEnv"])
def test_a_vector_of_tables_changes_its_opponents(vector):
    envs, _ = tables(vector=vector)
    envs.set_env_attr("opponents", ["random", "expert"])
    assert envs.get_env_attr("opponents") == [[("random", 1), ("expert", 1)]] * 2
    envs.close()
