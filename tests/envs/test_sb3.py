"""Stable-Baselines3: its checker, `RummyVecEnv`, and models as opponents."""

import os
import pickle
import subprocess
import sys
from multiprocessing import get_all_start_methods
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from rummy_env import Game, IllegalMoveError, InputError, Rules
from rummy_env.players import as_player
from sample_games import (
    DISCARD_ACE,
    bot_move,
    for_all_rules,
    for_both_copies,
    for_every_game,
)

pytest.importorskip("sb3_contrib")

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from rummy_env.sb3 import RummyVecEnv

TINY = {"n_steps": 16, "batch_size": 32, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}, "seed": 0}


def single(rules, **keywords):
    return gymnasium.make("rummy_env:Rummy-v0", rules=rules, **keywords).unwrapped


@for_all_rules
@pytest.mark.filterwarnings("ignore:An illegal action")
def test_its_own_checker(rules):
    check_env(single(rules))


@for_all_rules
def test_table_0_plays_as_the_single_environment_and_is_dealt_again_at_once(rules):
    env, vector = single(rules), RummyVecEnv(2, rules=rules, seed=3, illegal_action="raise")
    observation, observations = env.reset(seed=3)[0], vector.reset()
    for _ in range(3):
        total, length, over = 0.0, 0, False
        while not over:
            masks = get_action_masks(vector)
            assert np.array_equal(observations[0], observation) and np.array_equal(
                masks[0], env.action_masks()
            )
            action, before, kept = bot_move(env.game), observations, observations.copy()
            observation, reward, over, _, info = env.step(action)
            observations, rewards, ended, infos = vector.step(np.array([action, masks[1].argmax()]))
            assert (rewards[0], ended[0]) == (pytest.approx(reward), over) and np.array_equal(before, kept)
            assert infos[0].get("blocked", False) == info["blocked"]
            total, length = total + reward, length + 1
        assert np.array_equal(infos[0]["terminal_observation"], observation)
        assert infos[0]["TimeLimit.truncated"] is False
        assert (infos[0]["episode"]["r"], infos[0]["episode"]["l"]) == (pytest.approx(total), length)
        observation = env.reset()[0]


def test_a_seed_is_used_up_by_one_reset():
    env = RummyVecEnv(4)
    env.seed(10**30)
    first, second = env.reset(), env.reset()
    env.seed(10**30)
    assert np.array_equal(env.reset(), first) and not np.array_equal(first, second)
    with pytest.raises(InputError, match="seed"):
        env.seed(-1)


@for_both_copies
def test_a_copy_goes_on_alike_and_by_itself(clone):
    def run(env):
        return [env.step(env.action_masks().argmax(axis=1))[0] for _ in range(80)]

    env = RummyVecEnv(4, opponent=["random", "greedy"], seed=0)
    env.reset()
    run(env)
    assert np.array_equal(run(clone(env)), run(env))


def test_attributes():
    env = RummyVecEnv(3, players=4)
    assert env.has_attr("action_masks") and not env.has_attr("nothing")
    assert env.get_attr("rules", [0, 2]) == [Rules(players=4)] * 2
    with pytest.raises(AttributeError):
        env.env_method("nothing")


def test_the_defaults_suit_a_stock_model_and_refuse_an_illegal_action():
    env = RummyVecEnv()
    buffer = MaskablePPO("MlpPolicy", env).rollout_buffer
    assert buffer.observations.nbytes + buffer.action_masks.nbytes < 100e6
    env.reset()
    with pytest.raises(IllegalMoveError, match="discard Ac"):
        env.step(np.full(env.num_envs, DISCARD_ACE))


def test_an_illegal_action_forfeits_its_own_table():
    env = RummyVecEnv(2, seed=0, illegal_action="forfeit")
    env.reset()
    with pytest.warns(UserWarning, match="action_masks"):
        _, rewards, ended, infos = env.step(np.array([DISCARD_ACE, 0]))
    assert (rewards.tolist(), ended.tolist(), infos[0]["illegal_action"]) == ([-3, 0], [True, False], True)
    assert env.action_masks()[0].sum() == 2


@for_every_game
@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_a_model_trains_under_the_usual_wrappers_and_then_plays_as_an_opponent(rules):
    env = RummyVecEnv(8, rules=rules, illegal_action="raise")
    model = MaskablePPO("MlpPolicy", VecNormalize(VecMonitor(env), norm_obs=False), **TINY).learn(640)
    assert len(model.ep_info_buffer) > 0
    against = RummyVecEnv(4, rules=rules, opponent=model, seed=0)
    against = pickle.loads(pickle.dumps(against))  # As a spawned worker gets it.
    assert len(evaluate_policy(model, against, 4, return_episode_rewards=True)[0]) == 4

    policy, observations, masks = as_player(model, rules), against.reset(), against.action_masks()
    chances = policy.probabilities(observations, masks)
    assert (chances * masks).sum(axis=1) == pytest.approx(1)
    assert np.array_equal(chances.argmax(axis=1), policy(observations, masks))
    assert policy.values(observations, masks).shape == (4,)


def test_a_model_that_does_not_fit_is_refused():
    with pytest.raises(InputError, match="PPO takes no masks"):
        single(Rules(), opponent=PPO("MlpPolicy", RummyVecEnv(2), **TINY))
    with pytest.raises(InputError, match="takes observations of shape"):
        single(Rules(players=3), opponent=MaskablePPO("MlpPolicy", RummyVecEnv(2), **TINY))


@pytest.mark.parametrize(
    ("game", "method"),
    [
        ("rummy", "fork"),
        pytest.param("rummy", "spawn", marks=pytest.mark.long),
        pytest.param("manipulation", "fork", marks=pytest.mark.long),
        pytest.param("manipulation", "spawn", marks=pytest.mark.long),
    ],
)
def test_training_in_worker_processes_against_a_model(game, method, tmp_path):
    if method not in get_all_start_methods():
        pytest.skip(f"This system cannot {method}")
    wide = {"net_arch": {"pi": [4096], "vf": []}, "ortho_init": False}  # Enough for torch to use its threads.
    model = MaskablePPO("MlpPolicy", RummyVecEnv(2, game=game), **TINY | {"policy_kwargs": wide})
    model.save(tmp_path / "opponent.zip")
    script = Path(__file__).with_name("train_in_workers.py")
    command = [sys.executable, script, method, tmp_path / "opponent.zip", f"rummy_env:{game.title()}-v0"]
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900, check=False)
    assert (done.returncode, done.stdout.strip()) == (0, "128 steps"), done.stderr


def test_set_options_starts_the_next_reset_from_a_game():
    env, game = RummyVecEnv(2, seat=0), Game(seed=8)
    env.set_options({"game": game})
    assert (env.reset() == game.observe(0)).all() and not (env.reset() == game.observe(0)).all()
