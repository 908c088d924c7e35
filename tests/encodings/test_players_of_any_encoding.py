"""A player keeps its own encoding wherever it sits."""

import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from torch import nn

from rummy_agents import evaluate, load
from rummy_agents.export import save_mlp
from rummy_env import Batch, Game, InputError, PlayerError, Rules, observation_slices
from rummy_env.sb3 import RummyVecEnv
from sample_games import for_both_games, for_some_rules

SAMPLE = Path(__file__).parents[1] / "samples" / "ranked-mlp-v2.safetensors"


class Eager:
    """Melds if it can, and would discard in the middle of its melds if it were asked there."""

    encoding = "ranked"

    def __init__(self):
        self.asked = 0

    def __call__(self, observations, masks):
        self.asked += len(masks)
        odd = observations.sum(axis=1).astype(int) % 2 == 1
        return np.where(masks[:, 2], 2, np.where(masks[:, 1] & odd, 1, masks.argmax(axis=1)))


@for_some_rules
def test_a_ranked_player_plays_the_same_games_everywhere_and_is_asked_once_a_step(rules):
    batch, eager, steps = Batch(rules, 1, seed=2, history=True, encoding="ranked"), Eager(), 0
    while batch.finished_game(0) is None:
        batch.step(batch.ask(eager))
        steps += 1
    expected = batch.finished_game(0)
    assert eager.asked == steps

    plain, eager = Batch(rules, 1, seed=2, history=True), Eager()
    while plain.finished_game(0) is None:
        plain.step(plain.ask(eager))
    assert plain.finished_game(0).to_json() == expected.to_json() and eager.asked == steps

    for form in ("single", "vector"):
        eager = Eager()
        keywords = {"rules": rules, "opponent": eager, "seat": 0, "encoding": "ranked"}
        env = (
            gymnasium.make("Rummy-v0", **keywords).unwrapped
            if form == "single"
            else gymnasium.make_vec("Rummy-v0", 1, history=True, **keywords)
        )
        (seen, info), over = env.reset(seed=2), False
        while not over:
            action = eager(np.atleast_2d(seen), np.atleast_2d(info["action_mask"]).astype(bool))
            seen, _, over, _, info = env.step(action)
        assert (env.game if form == "single" else env.game(0)).to_json() == expected.to_json()
        assert eager.asked == steps


def test_some_of_those_steps_are_several_moves():
    batch = Batch(size=20, history=True, encoding="ranked")
    for _ in range(16):
        batch.step(batch.ask(Eager()))
    assert any(len(batch.game(row).history(0)) > 16 for row in range(20))


@for_both_games
@pytest.mark.parametrize("encoding", ["cards", "ranked"])
def test_a_model_and_its_weights_are_known_by_their_sizes(rules, encoding, tmp_path):
    model = MaskablePPO("MlpPolicy", RummyVecEnv(2, rules=rules, encoding=encoding), n_steps=32, seed=0)
    network = model.policy
    save_mlp(
        tmp_path / "w.safetensors",
        nn.Sequential(network.mlp_extractor.policy_net, network.action_net),
        rules=rules,
    )
    agent = load(tmp_path / "w.safetensors", rules)
    assert agent.encoding == encoding
    live, saved = (evaluate(player, "greedy", rules, deals=6) for player in (model, agent))
    assert live.points_per_hand == saved.points_per_hand

    env = RummyVecEnv(3, [model, agent], rules=rules, illegal_action="raise", seed=0)
    env.reset()
    for _ in range(20):
        env.step(env.action_masks().argmax(axis=1))
    game, batch = Game(rules, 1), Batch(rules, 1, seed=1, encoding=encoding, history=True)
    while not game.is_over:
        game.play(agent.act(game))
        agent = pickle.loads(pickle.dumps(agent)) if game.turn < 6 else agent
    while batch.finished_game(0) is None:
        batch.step(batch.ask(agent))
    assert batch.finished_game(0).to_json() == game.to_json()


def test_a_player_that_fits_no_encoding_is_refused_with_both_shapes(tmp_path):
    cause = r"shape \(219,\) and has 14 actions; these rules give \(703,\) and 511 with plain.*15 with ranked"
    with pytest.raises(InputError, match=cause):
        save_mlp(tmp_path / "w.safetensors", nn.Linear(219, 14))
    with pytest.raises(InputError, match="does not play ranked actions"):
        Batch(size=2, encoding="ranked").ask("greedy")
    step = Batch(size=2).reset()
    with pytest.raises(InputError, match="encoding='ranked'"):
        load(SAMPLE)(step.observations, step.masks)


def test_an_illegal_ranked_action_is_named_with_the_position():
    def always_meld(observations, masks):
        return np.full(len(masks), 2)

    always_meld.encoding = "ranked"
    with pytest.raises(
        PlayerError, match=r"'meld' \(ranked action 2\): the mask allows only \[0, 1\]"
    ) as caught:
        evaluate(always_meld, "greedy", deals=1)
    assert caught.value.game.phase == "draw"


@for_both_games
def test_the_card_network_takes_its_own_rows_or_plain_ones(rules):
    champion, batches = (
        load("champion-v0", rules),
        [Batch(rules, 30, encoding=name) for name in ("plain", "cards")],
    )
    for _ in range(30):
        steps = [batch.step(batch.sample()) for batch in batches]
        assert np.array_equal(*(champion.probabilities(step.observations, step.masks) for step in steps))


@pytest.mark.parametrize("name", observation_slices())
def test_any_slice_of_ones_gets_an_answer_or_an_error(name):
    game = Game(seed=0)
    observations = game.observe(0)[None]
    observations[:, observation_slices()[name]] = 1
    if name in ("hand", "opponents_known"):
        with pytest.raises(InputError, match=f"at most 11 cards, but `{name}`"):
            load("champion").probabilities(observations, game.action_mask()[None])
    else:
        assert load("champion").probabilities(observations, game.action_mask()[None]).sum() == pytest.approx(
            1
        )


def test_version_2_weights_open_and_notice_damage(tmp_path):
    agent = load(SAMPLE, Rules())
    assert (agent.encoding, agent.version) == ("ranked", "sha256:8fe7833330722c56")
    for damage in (lambda data: data[:-200] + bytes(200), lambda data: data.replace(b"100.0", b"900.0")):
        (tmp_path / "damaged.safetensors").write_bytes(damage(SAMPLE.read_bytes()))
        with pytest.raises(InputError, match="damaged: its checksum"):
            load(tmp_path / "damaged.safetensors")


def test_a_ranked_policy_in_a_plain_batch_is_told_its_tables_and_asked_once_a_step():
    asked = []

    def policy(observations, masks, tables):
        asked.append(tables.tolist())
        return np.where(masks[:, 2], 2, 4)

    policy.encoding = "ranked"
    game = Game.from_position(Rules(), ["7c 7d 7h 9c 9d 9s Kd Qh", 7], discards="3h", stock="2c")
    game.play("draw stock")
    batch = Batch.from_games([game] * 3)
    for verb in ("meld", "meld", "discard"):
        actions = batch.ask(policy)
        assert [game.describe(action).split()[0] for action in actions] == [verb] * 3
        if len(asked) == 1 and batch.game(0).melds:
            assert batch.ask(policy).tolist() == actions.tolist()
        batch.step(actions)
    assert asked == [[0, 1, 2]] * 2


def test_an_attribute_encoding_that_means_something_else_leaves_a_policy_plain():
    def policy(observations, masks):
        assert masks.shape[1] == 511
        return masks.argmax(axis=1)

    policy.encoding = nn.Linear(2, 2)
    assert evaluate(policy, "greedy", deals=2).encoding == "plain"
    policy.encoding = "utf-8"
    with pytest.warns(UserWarning, match="'utf-8' is not one of plain, cards, ranked"):
        assert evaluate(policy, "greedy", deals=2).encoding == "plain"
