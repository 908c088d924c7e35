import numpy as np
import pytest
import torch

from rummy_env import InputError
from rummy_env.sb3 import RummyVecEnv

pytestmark = pytest.mark.libraries


def make(*arguments, **keywords):
    from rummy_agents.torchrl import RummyTorchRLEnv

    return RummyTorchRLEnv(*arguments, **keywords)


def random_legal():
    from tensordict.nn import TensorDictModule

    return TensorDictModule(lambda masks: masks.float().multinomial(1)[:, 0], ["action_mask"], ["action"])


@pytest.mark.parametrize("game", ["rummy", "gin"])
def test_it_passes_torchrls_checker(game):
    from torchrl.envs import ActionMask, check_env_specs

    check_env_specs(make(3, game=game, illegal_action="raise").append_transform(ActionMask()))


@pytest.mark.parametrize("tables", [1, 8])
def test_a_rollout_has_the_episodes_of_the_vec_env(tables):
    torch.manual_seed(0)
    frames = make(tables, seed=5).rollout(120, random_legal(), break_when_any_done=False)
    plain = RummyVecEnv(tables, seed=5)
    observations = plain.reset()
    for frame in frames.unbind(1):
        assert np.array_equal(frame["observation"], observations)
        assert np.array_equal(frame["action_mask"], plain.action_masks())
        observations, rewards, ended, infos = plain.step(frame["action"].numpy())
        last = [info.get("terminal_observation", row) for info, row in zip(infos, observations, strict=True)]
        assert np.array_equal(frame["next", "observation"], last)
        assert np.array_equal(frame["next", "reward"][:, 0], rewards)
        assert np.array_equal(frame["next", "terminated"][:, 0], ended)
    assert frames["next", "terminated"].sum() >= tables


def test_a_seed_repeats_the_deals_even_just_after_an_ending():
    env = make(1, seed=5)
    first = env.rollout(1000, random_legal())
    assert first["next", "done"].any()
    env.set_seed(5)
    assert torch.equal(env.reset()["observation"], first["observation"][:, 0])
    assert not torch.equal(env.reset()["observation"], first["observation"][:, 0])


def test_what_it_cannot_do_is_refused():
    env = make(2, seed=0)
    with pytest.raises(InputError, match="only those that have finished"):
        env.reset(env.reset().set("_reset", torch.tensor([[True], [False]])))
    last = env.rollout(1000, random_legal())[:, -1]
    with pytest.raises(InputError, match="has finished"):
        env.step(random_legal()(env.step_mdp(last)))
