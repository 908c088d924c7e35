import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch

from rummy_env import InputError, rummy_v0
from rummy_env.sb3 import RummyVecEnv
from sample_games import for_each_game_and_encoding

pytestmark = pytest.mark.libraries
EACH_ENCODING = pytest.mark.parametrize("encoding", ["plain", "cards", "ranked"])


def make(*arguments, **keywords):
    from rummy_agents.torchrl import RummyTorchRLEnv

    return RummyTorchRLEnv(*arguments, **keywords)


def random_legal():
    from tensordict.nn import TensorDictModule

    return TensorDictModule(lambda masks: masks.float().multinomial(1)[:, 0], ["action_mask"], ["action"])


def first_legal(tensordict):
    return tensordict.set("action", tensordict["action_mask"].int().argmax(-1))


@for_each_game_and_encoding
def test_it_passes_torchrls_checker(game, encoding):
    from torchrl.envs import ActionMask, check_env_specs

    env = make(3, game=game, encoding=encoding)
    check_env_specs(env)
    check_env_specs(env.append_transform(ActionMask()))
    frames = env.rollout(60, random_legal(), break_when_any_done=False)
    assert all(env.observation_spec.is_in(frame) for frame in frames["next"].unbind(1))
    assert env.encoding == encoding


@EACH_ENCODING
@pytest.mark.parametrize("tables", [1, 8])
def test_a_rollout_has_the_episodes_of_the_vec_env(tables, encoding):
    torch.manual_seed(0)
    frames = make(tables, seed=5, encoding=encoding).rollout(120, random_legal(), break_when_any_done=False)
    plain = RummyVecEnv(tables, seed=5, encoding=encoding)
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


@EACH_ENCODING
def test_a_rollout_can_play_each_table_to_its_own_end(encoding):
    env, twin = (make(4, seed=1, encoding=encoding, illegal_action="raise") for _ in range(2))
    frames = env.rollout(500, first_legal, break_when_any_done=False, break_when_all_done=True)
    whole = twin.rollout(frames.shape[1], first_legal, break_when_any_done=False)
    ends = whole["next", "done"][..., 0].int().argmax(1)
    assert len(set(ends.tolist())) > 1
    assert frames["next", "done"][:, -1].all()
    for table, end in enumerate(ends):
        assert (frames["next"][table, : end + 1] == whole["next"][table, : end + 1]).all()


@EACH_ENCODING
def test_a_table_that_is_left_out_of_a_step_stays_as_it_was(encoding):
    env = make(2, seed=0, encoding=encoding, illegal_action="raise")
    frame = env.reset()
    start, moving = frame.clone(), torch.tensor([True, False])
    while not frame["done"][0]:
        frame = first_legal(frame).set("_step", moving)
        frame["action"][1] = -7  # It is not read.
        frame = env.step(frame)["next"]
        assert frame["reward"][1] == 0
        assert (frame.select(*start.keys())[1] == start[1]).all()
    later = env.step(first_legal(frame.clone()).set("_step", ~moving))["next"]
    assert (later.select(*start.keys())[0] == frame.select(*start.keys())[0]).all()
    assert later["reward"][0] == 0 != frame["reward"][0]
    assert not torch.equal(later["observation"][1], start["observation"][1])


@EACH_ENCODING
def test_a_table_in_play_can_be_reset_alone(encoding):
    env, twin = (make(2, seed=0, encoding=encoding) for _ in range(2))
    frame, other = (one.step_mdp(one.rollout(3, first_legal)[:, -1]) for one in (env, twin))
    after = env.reset(frame.clone().set("_reset", torch.tensor([[True], [False]])))
    stepped, unbroken = env.step(first_legal(after)), twin.step(first_legal(other))
    assert torch.equal(stepped["next", "observation"][1], unbroken["next", "observation"][1])
    assert torch.equal(after["observation"][0], twin.reset()["observation"][0])


def test_a_step_limit_cuts_episodes_short():
    from torchrl.envs import StepCounter

    env = make(8, seed=0, encoding="ranked", illegal_action="raise").append_transform(StepCounter(12))
    ends = env.rollout(100, random_legal(), break_when_any_done=False)["next"]
    assert (ends["truncated"].any(0) & ~ends["done"].all(0)).any()
    assert ends["terminated"].any()


def test_its_tensors_follow_it_to_another_device():
    env = make(2, seed=0)
    last = env.rollout(1000, first_legal)[:, -1]["next"]
    env._device = torch.device("meta")  # As `to` does, but this device can hold no specs and no inputs.
    outputs = (
        env._reset(last.set("_reset", last["done"])),
        env._step(last.set("action", torch.tensor([0, 0]))),
    )
    assert {tensor.device.type for output in outputs for tensor in output.values()} == {"meta"}


@EACH_ENCODING
def test_new_opponents_are_seated_as_in_the_vec_env(encoding):
    env, plain = (
        make(3, "random", seed=2, encoding=encoding),
        RummyVecEnv(3, "random", seed=2, encoding=encoding),
    )
    frame, observations = env.reset(), plain.reset()
    for one in (env, plain):
        one.set_opponents([("expert", 3), ("greedy", 1)])
    assert env.opponents == plain.opponents == [("expert", 3), ("greedy", 1)]
    for _ in range(250):
        assert np.array_equal(frame["observation"], observations)
        observations = plain.step(first_legal(frame)["action"].numpy())[0]
        frame = env.step_and_maybe_reset(frame)[1]


def test_a_finished_table_must_be_reset():
    env = make(2, seed=0)
    last = env.rollout(1000, random_legal())[:, -1]
    with pytest.raises(InputError, match="has finished"):
        env.step(random_legal()(env.step_mdp(last)))


def test_a_released_pickle_goes_on_from_an_ending():
    sample = Path(__file__).parents[1] / "samples" / "pickles-v1" / "torchrl.pickle.gz"
    old, new = pickle.loads(gzip.decompress(sample.read_bytes())), make(2, seed=5)
    last = new.step_mdp(new.rollout(1000, first_legal)[:, -1])  # As the sample was made.
    rollouts = [
        env.rollout(
            60,
            first_legal,
            auto_reset=False,
            tensordict=env.maybe_reset(last.clone()),
            break_when_any_done=False,
        )
        for env in (pickle.loads(pickle.dumps(old)), old, new)
    ]
    assert (rollouts[0] == rollouts[2]).all()
    assert (rollouts[1] == rollouts[2]).all()


@EACH_ENCODING
@pytest.mark.parametrize("form", ["turns", "parallel"])
def test_torchrls_own_wrapper_takes_the_pettingzoo_forms(form, encoding):
    from torchrl.envs import PettingZooWrapper, check_env_specs

    keywords = {"encoding": encoding, "illegal_action": "raise"}
    table = (
        rummy_v0.env(**keywords) if form == "turns" else rummy_v0.parallel_env(mask_in_info=False, **keywords)
    )
    env = PettingZooWrapper(table, use_mask=True, categorical_actions=True, seed=0)
    check_env_specs(env)
    frames = env.rollout(2000)
    assert frames["next", "done"][-1]
    assert table.game.is_over
