"""PPO, MMD, NFSP and PSRO: their parts are right, and they learn."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from small_tasks import TINIEST

from doc_tables import DOCS, table
from rummy_agents import TASKS, Trial, exact_exploitability
from rummy_agents._benchmarking.learners import find_learner
from rummy_agents._benchmarking.learners.self_play.mmd import divergence
from rummy_agents._benchmarking.learners.self_play.networks import as_agent, new_network
from rummy_agents._benchmarking.learners.self_play.nfsp import Reservoir
from rummy_agents._benchmarking.learners.self_play.psro import nash_equilibrium
from rummy_agents._benchmarking.learners.self_play.q_learning import CircularBuffer
from rummy_agents._benchmarking.learners.self_play.settings import SETTINGS, Common
from rummy_agents._benchmarking.trial import follow
from rummy_agents._players.loading import describe, resolve
from rummy_env import Batch

UNIFORM = 5.0861  # The exploitability of uniform play in the three-rank game.
QUICK = {"tables": 100, "minibatch": 200, "layers": [16], "optimizer": "adam"}


def last_player(name, task, seed=0, **settings):
    trial = Trial(task, seed, Path())
    *_, player = find_learner(name, task)(trial, **settings)
    assert 0 <= trial.steps_left <= task.steps // 20
    return player


@pytest.mark.parametrize("name", SETTINGS)
def test_each_falls_far_below_uniform_play(name):
    player = last_player(name, replace(TINIEST, steps=60_000), **QUICK)
    assert exact_exploitability([(player, 1)], TINIEST.rules).points_per_hand < UNIFORM / 4


@pytest.mark.parametrize(("name", "encoding"), [*zip(SETTINGS, ["plain", "cards"] * 2, strict=True)])
def test_a_run_depends_on_its_seed_alone_under_any_encoding(name, encoding):
    task = replace(TASKS["gin-self-play-v0"], steps=8000)
    settings = QUICK | {"encoding": encoding, "tables": 10} | ({"iterations": 2} if name == "psro" else {})
    first, again, other = (
        describe(resolve(last_player(name, task, seed, **settings), task.rules)) for seed in (0, 0, 1)
    )
    assert first == again != other


@pytest.mark.parametrize("encoding", ["ranked", "cards"])
def test_an_agent_has_its_networks_probabilities_or_only_its_best_move(encoding):
    trial = Trial(TASKS["rummy-self-play-v0"], 0, Path())
    network, step = (
        new_network(trial, Common(encoding=encoding), "any"),
        Batch(size=50, encoding=encoding).reset(),
    )
    logits, values = network(step.observations, step.masks)
    assert not values.any()  # With random values, self-play may learn never to meld before it sees a reward.
    expected = logits.softmax(1).detach().numpy()
    soft, pure = (
        as_agent(network, trial, "a", pure).probabilities(step.observations, step.masks)
        for pure in (False, True)
    )
    assert soft == pytest.approx(expected, abs=1e-6)
    assert pure == pytest.approx(np.eye(pure.shape[1])[expected.argmax(axis=1)], abs=1e-3)


def test_a_buffer_keeps_the_latest_rows_and_a_reservoir_a_uniform_sample():
    latest, reservoir = (kind(2000, np.random.default_rng(0)) for kind in (CircularBuffer, Reservoir))
    for part in [np.arange(0), *np.array_split(np.arange(20_000), 70)]:
        latest.add(part)
        reservoir.add(part)
    assert set(latest.sample(40_000)[0].tolist()) == set(range(18_000, 20_000))
    quarters = np.bincount(reservoir.sample(40_000)[0].unique() // 5000)
    assert quarters == pytest.approx([500] * 4, abs=70)


def test_the_meta_strategy_is_an_equilibrium():
    rock_pays_double = np.array([[0, -1, 2], [1, 0, -1], [-2, 1, 0]], float)
    assert nash_equilibrium(rock_pays_double) == pytest.approx([0.25, 0.5, 0.25])
    assert nash_equilibrium(np.array([[0, -1], [1, 0]], float)) == pytest.approx([0, 1])


def test_the_divergence_is_from_the_new_policy_and_ignores_illegal_moves():
    new, old = (torch.tensor([[*np.log(p), -1e8]]) for p in ([0.9, 0.1], [0.5, 0.5]))
    assert divergence(new, old).item() == pytest.approx(0.9 * np.log(1.8) + 0.1 * np.log(0.2))


@pytest.mark.parametrize("name", ["learn", "league"])
def test_the_guides_learners_improve(name):
    blocks = (DOCS / "self-play-benchmark.md").read_text("utf-8").split("```python")[1:]
    Path("mine.py").write_text("".join(block.split("```")[0] for block in blocks), "utf-8")
    torch.manual_seed(0)
    trial = Trial(replace(TINIEST, steps=80_000, curve_points=1), 0, Path())
    *_, (_, _, score) = follow(trial, runpy.run_path("mine.py")[name], {})
    assert (score.judged, score.exploitability < 0.8 * UNIFORM) == ("probabilities", True)


def test_the_docs_give_each_default():
    rows = table("Their settings", "configs.md")
    for place, schema in enumerate(SETTINGS.values(), 1):
        defaults = {
            key: str(value).removesuffix(".0").lower() for key, value in schema().model_dump().items()
        }
        assert defaults == {row[0]: row[place] for row in rows if row[place]}
