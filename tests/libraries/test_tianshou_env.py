import gymnasium
import numpy as np
import pytest
from torch import nn

from rummy_agents.tianshou import Critic, MaskedActor, RummyTianshouEnv


@pytest.mark.parametrize(("game", "name"), [("rummy", "Rummy-v0"), ("gin", "GinRummy-v0")])
def test_it_plays_the_gymnasium_episode_with_the_mask_inside_the_observation(game, name):
    env, plain = RummyTianshouEnv(game=game, opponent="expert"), gymnasium.make(name, opponent="expert")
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
    assert not seen["mask"].any()


def test_the_actor_gives_odds_to_the_legal_actions_alone():
    seen = {key: array[None] for key, array in RummyTianshouEnv().reset(seed=0)[0].items()}
    inputs, actions = seen["obs"].size, seen["mask"].size
    logits, _ = MaskedActor(nn.Linear(inputs, actions))(seen)
    assert np.array_equal(logits.softmax(1) > 0, seen["mask"])
    assert Critic(nn.Linear(inputs, 1))(seen).shape == (1, 1)
