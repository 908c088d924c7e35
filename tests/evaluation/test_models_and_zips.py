"""A model plays as it was trained, live or from its zip, or else it is refused."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import VecNormalize

from rummy_agents import evaluate, load, tournament
from rummy_agents._players.loading import resolve
from rummy_agents.cardnet import CardPolicy
from rummy_env import GinRules, InputError, Rules
from rummy_env.sb3 import RummyVecEnv

SHORT = Rules(max_turns=40)


class Rectified(MaskableActorCriticPolicy):
    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords, activation_fn=torch.nn.ReLU)


def trained(env, policy="MlpPolicy"):
    model = MaskablePPO(policy, env, n_steps=8, batch_size=32, n_epochs=1, seed=0).learn(32)
    model.save("model.zip")
    return model


def score(player, rules=SHORT):
    result = evaluate(player, "greedy", rules, deals=8)
    assert result.points_per_hand != 0
    return result.points_per_hand, result.ci95, result.encoding


@pytest.mark.parametrize("rules", [SHORT, GinRules(max_turns=40)], ids=["rummy", "gin"])
@pytest.mark.parametrize(
    ("encoding", "policy"), [("cards", "MlpPolicy"), ("ranked", "MlpPolicy"), ("cards", CardPolicy)]
)
def test_a_zip_is_known_by_its_spaces_and_never_unpickled(rules, encoding, policy, monkeypatch):
    model = trained(RummyVecEnv(4, rules=rules, encoding=encoding), policy)

    def function(observations, masks):
        return model.predict(observations, deterministic=True, action_masks=masks)[0]

    function.encoding = encoding
    monkeypatch.setattr("cloudpickle.loads", pytest.fail)
    monkeypatch.setattr("pickle.loads", pytest.fail)
    assert score("model.zip", rules) == score(model, rules) == score(function, rules)
    assert score("model.zip", rules)[2] == encoding
    ratings = tournament(["model.zip", function], rules, deals=2).ratings
    assert [(row["rating"], row["encoding"]) for row in ratings] == [(0, encoding)] * 2


def test_a_zip_of_another_game_is_refused_with_both_shapes():
    shape = trained(RummyVecEnv(4, game="gin")).observation_space.shape
    with pytest.raises(InputError) as caught:
        load("model.zip", Rules())
    assert f"shape {shape}" in str(caught.value)
    assert f"{RummyVecEnv(1).observation_space.shape} and 511" in str(caught.value)


def test_a_file_is_known_by_its_content():
    model = trained(RummyVecEnv(4))
    model.save("ppo_v1.2")
    load("ppo_v1.2", SHORT).weights.save(Path("weights.zip"))
    assert score("ppo_v1.2") == score("weights.zip") == score(model)


def test_a_subclass_is_not_rebuilt_as_the_stock_policy():
    trained(RummyVecEnv(4), Rectified)
    with pytest.raises(InputError, match=r"a class of 'test_models_and_zips'.* live model"):
        load("model.zip")


@pytest.mark.parametrize(("encoding", "clip"), [("plain", 10), ("cards", 10), ("ranked", 1)])
def test_normalised_observations_are_applied_or_else_missed_aloud(encoding, clip):
    env = VecNormalize(RummyVecEnv(4, encoding=encoding), clip_obs=clip)
    model = trained(env)
    count, view = env.obs_rms.count, (env.get_original_obs(), env.venv.action_masks())

    def by_hand(observations, masks):
        return model.predict(env.normalize_obs(observations), deterministic=True, action_masks=masks)[0]

    by_hand.encoding = encoding
    player = pickle.loads(pickle.dumps(resolve(model, SHORT)))
    assert score(model) == score(player) == score(by_hand) != score(model.policy)
    assert env.obs_rms.count == count
    values = model.policy.predict_values(torch.tensor(env.normalize_obs(view[0]))).detach().numpy()[:, 0]
    np.testing.assert_allclose(player.values(*view), 100 * env.unnormalize_reward(values), rtol=1e-4)
    for lost in ("model.zip", MaskablePPO.load("model.zip")):
        with pytest.raises(InputError, match="trained under VecNormalize"):
            score(lost)


@pytest.mark.parametrize("rules", [SHORT, GinRules(max_turns=40)], ids=["rummy", "gin"])
@pytest.mark.parametrize("encoding", ["plain", "cards", "ranked"])
def test_normalised_rewards_alone_change_no_move(encoding, rules):
    model = trained(VecNormalize(RummyVecEnv(4, rules=rules, encoding=encoding), norm_obs=False))
    assert score("model.zip", rules) == score(MaskablePPO.load("model.zip"), rules) == score(model, rules)


def test_damaged_weights_end_with_status_2(refusal):
    load("champion").weights.save(path := Path("w.safetensors"))
    path.write_bytes(path.read_bytes()[:-2000] + bytes(2000))
    assert "damaged" in refusal("eval", path, "greedy")
