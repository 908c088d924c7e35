import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from small_runs import SMALL, outcome, rows
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rummy_agents import evaluate, load, train
from rummy_agents._cli import main
from rummy_agents._networks.in_torch import legal_logits
from rummy_agents._networks.moves import legal_lists
from rummy_agents._training.config import load_config
from rummy_agents._training.resources import limited_threads
from rummy_agents._training.run.loop import merit
from rummy_agents._training.trainer import Trainer
from rummy_env import Batch, InputError, Rules
from rummy_env._support.seeds import key_of

RULES = Rules(max_turns=30)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(SMALL, tmp_path_factory.mktemp("runs") / "small", seed=3)


def test_a_run_folder_explains_itself(run):
    about = json.loads((run.path / "run.json").read_text())
    assert (about["seed"], about["environment"]) == (3, "rummy_v0")
    assert about["versions"]["torch"] == torch.__version__
    assert load_config(run.path / "config.yaml").main_rules == RULES
    assert (run.path / "curve.png").read_bytes().startswith(b"\x89PNG")
    updates = rows(run.path / "progress.csv")
    assert [int(row["steps"]) for row in updates] == list(range(256, 2049, 256))
    assert [row["stage"] for row in updates] == ["imitation"] * 2 + ["ppo"] * 6
    board = EventAccumulator(str(run.path / "tensorboard")).Reload()
    assert [event.step for event in board.Scalars("eval/greedy/points_per_hand")] == [512, 1024, 2048]


def test_the_report_is_what_eval_gives_for_the_best_weights(run):
    again = evaluate(run, "greedy", RULES, deals=4, seed=3)
    assert again.points_per_hand == run.results["greedy"].points_per_hand
    best = max(reversed(rows(run.path / "evaluations.csv")), key=lambda row: float(row["points_per_hand"]))
    assert run.best_steps == int(best["steps"])
    gain = again.points_per_hand - run.start_results["greedy"].points_per_hand
    assert run.added["greedy"][0] == pytest.approx(gain)
    assert f"reinforcement learning added {gain:+.2f}" in str(run)


@pytest.mark.parametrize(
    ("changes", "best"),
    [
        ({}, "scorer"),
        ({"ppo.win_bonus": 0.05}, "scorer"),
        ({"ppo.win_bonus": 0.5}, "winner"),
        ({"reward": "win"}, "winner"),
    ],
)
def test_the_best_weights_are_those_best_at_what_the_run_is_trained_for(run, changes, best):
    config, result = load_config(SMALL, changes), run.results["greedy"]
    results = {
        "scorer": replace(result, points_per_hand=8, win_rate=0.5, blocked_rate=0),
        "winner": replace(result, points_per_hand=2, win_rate=0.6, blocked_rate=0),
    }
    assert max(results, key=lambda name: merit(results[name], config)) == best


def test_a_run_for_matches_won_chooses_by_them_and_not_by_hands(run):
    config, result = load_config(SMALL, {"reward": "win"}), run.results["greedy"]
    many_hands = replace(result, win_rate=0.7, match_win_rate=0.4)
    assert merit(replace(result, win_rate=0.4, match_win_rate=0.6), config) > merit(many_hands, config)


def test_the_stored_config_trains_the_same_run_and_another_seed_does_not(run, tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["train", str(run.path / "config.yaml"), "--out", str(tmp_path / "same")])
    assert "points a hand" in capsys.readouterr().out
    assert outcome(tmp_path / "same") == outcome(run.path)
    assert outcome(train(SMALL, tmp_path / "other", seed=4).path)[0] != outcome(run.path)[0]


def test_a_run_is_never_overwritten(run, tmp_path):
    before = outcome(run.path)
    with pytest.raises(InputError, match="holds a run"):
        train(SMALL, run.path)
    assert outcome(run.path) == before
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        train(SMALL, tmp_path)


def test_training_selection_and_evaluation_share_no_deals():
    keys = {key_of(seed, purpose) for seed in range(50) for purpose in ("train 0", "selection", "eval")}
    assert len(keys) == 150


def started(**changes):
    trainer = Trainer(load_config(SMALL, changes))
    trainer.start()
    return trainer


def updated(trainer):
    with limited_threads(1):
        while not trainer.is_done:
            trainer.update()
    return trainer


def test_imitation_and_reinforcement_each_improve_play():
    common = {"rules": {}, "tables": 64, "opponents": "greedy", "ppo.minibatch": 256}
    common |= {"network.card_width": 16, "imitation.teacher": "greedy", "takes_wins": False}
    untrained = evaluate(started(**common).agent(), "greedy", deals=150)
    for imitated in (0, 20_000):
        trainer = updated(started(**common, steps=20_000, **{"imitation.steps": imitated}))
        assert evaluate(trainer.agent(), "greedy", deals=150).ci95[0] > untrained.ci95[1] + 10


@pytest.mark.long
@pytest.mark.parametrize(("game", "least"), [("rummy", 4), ("gin", 1)])
def test_a_million_steps_at_the_defaults_beat_expert(game, least, tmp_path):
    runs = [train({"steps": 1_000_000, "game": game}, tmp_path / str(seed), seed) for seed in range(3)]
    assert np.mean([run.results["expert"].points_per_hand for run in runs]) > least


@pytest.mark.parametrize("kind", ["cards", "mlp"])
def test_torch_free_play_picks_the_moves_that_torch_picks(kind):
    trainer = updated(started(**{"network.kind": kind}, takes_wins=False))
    agent, batch = trainer.agent(), Batch(RULES, 256, seed=1, encoding=trainer.network.encoding)
    step = batch.reset()
    for _ in range(30):
        inputs, lists = torch.as_tensor(step.observations), legal_lists(step.masks)
        with torch.no_grad():
            logits, values = legal_logits(trainer.network, inputs, lists)
        chances, actions = logits.softmax(1).numpy(), lists[np.arange(256), logits.argmax(1)]
        clear = -np.diff(np.sort(chances)[:, :-3:-1])[:, 0] > 1e-5  # Rounding may break a tie either way.
        assert clear.mean() > 0.8
        assert (agent(step.observations, step.masks) == actions)[clear].all()
        ours = np.take_along_axis(agent.probabilities(step.observations, step.masks), lists, axis=1)
        assert np.allclose(ours[lists >= 0], chances[lists >= 0], atol=1e-5)
        assert np.allclose(agent.values(step.observations, step.masks), values * 100 / 3, atol=1e-3)
        step = batch.step(batch.sample())


def test_self_play_serves_every_table_size_option_and_matches(tmp_path):
    options = [{"players": players} for players in range(3, 7)]
    options += [{"ace_high": True, "must_discard": True, "recycle": "turn", "deals": 2}]
    options += [{"one_meld_per_turn": True, "meld_before_layoff": True, "target_score": 30}]
    variants = [{"rules": rules, "tables": 2} for rules in options]
    trainer = updated(started(variants=variants, opponents="self", reward="win"))
    versions = [weights.digest for weights in trainer.league.versions]
    assert len(set(versions)) == 3 and versions[-1] == trainer.weights().digest
    assert len({past.version.digest for past in trainer.league.opponents}) > 1
    trainer.weights().save(tmp_path / "all.safetensors")
    for rules in (Rules(max_turns=30, **values) for values in options):
        assert evaluate(load(tmp_path / "all.safetensors", rules), "greedy", rules, deals=2).deals == 2


def test_a_variant_may_have_a_reward_of_its_own():
    arena, paid = started(rules={}, variants=[{"reward": "win", "tables": 16}]).arena, []
    for _ in range(40):
        paid.append(arena.step(arena.moves_of(["greedy", "greedy"]))[1] / 3)
    points, wins = (set(np.abs(half).ravel()) - {0} for half in np.split(np.array(paid), 2, axis=1))
    assert wins == {1} and len(points) > 3


def test_a_run_can_start_from_another(run):
    assert started(start_from=str(run.path)).weights().digest == load(run, RULES).version
