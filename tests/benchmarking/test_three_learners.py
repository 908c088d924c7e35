"""PPO, DQN and Monte Carlo action values."""

from pathlib import Path

import numpy as np
import pytest
import torch
from small_tasks import small

from rummy_agents import Trial, evaluate, load
from rummy_agents._benchmarking.learners import find_learner
from rummy_agents._benchmarking.learners.action_values import ActionValues, MaskedArena
from rummy_agents._benchmarking.learners.dmc import Episodes
from rummy_agents._benchmarking.learners.dqn import Replay, Sample, targets
from rummy_agents._benchmarking.learners.settings import SETTINGS, DqnSettings
from rummy_env.players import LearnerTables

LEARNERS = ["ppo", "dqn", "dmc"]
TINY = {"tables": 20, "rollout": 25, "minibatch": 250}


def trained(name, task, seed=0, **settings):
    return list(find_learner(name, task)(Trial(task, seed, Path()), **settings))


def in_mid_hand(network="cards"):
    """Tables in every phase, the rows that a network gets from them, and an untrained network."""
    trial, settings = Trial(small(steps=10**4), 0, Path()), DqnSettings(tables=64, network={"kind": network})
    values, random = ActionValues(trial, settings), np.random.default_rng(0)
    arena = MaskedArena(trial, settings, values.network.encoding)
    rows = arena.reset()
    for _ in range(15):
        rows, *_ = arena.step(values.choose(rows, 1, random))
    return arena, rows, values


@pytest.mark.parametrize("name", LEARNERS)
def test_each_learns(name):
    players = trained(name, small(steps=40_000))
    before, after = (evaluate(player, "greedy", deals=100) for player in (players[0], players[-1]))
    assert after.ci95[0] > max(before.ci95[1], -20)  # Random play nets -46.


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize(
    ("task", "network"), [("gin-greedy-v0", "cards"), ("rummy-four-v0", "cards"), ("rummy-match-v0", "mlp")]
)
def test_each_keeps_to_the_budget_and_leaves_weights(name, task, network, monkeypatch):
    task, decisions, step = small(task, steps=1700), [], LearnerTables.step
    monkeypatch.setattr(
        LearnerTables, "step", lambda self, moves: decisions.extend(moves) or step(self, moves)
    )
    player = trained(name, task, **TINY, network={"kind": network, "layers": [16]})[-1]
    assert len(decisions) == player.weights.header.steps == 1500
    player.weights.save(Path("last.safetensors"))
    assert load("last.safetensors", task.rules).version == player.version


def test_imitation_is_paid_from_the_budget():
    trial = Trial(small(steps=1500), 0, Path())
    next(find_learner("ppo", trial.task)(trial, **TINY, imitation={"steps": 1000}))
    assert trial.steps_left == 1000


@pytest.mark.parametrize("name", LEARNERS)
def test_the_seed_decides_the_weights(name):
    first, again, other = (trained(name, small(steps=1000), seed, **TINY)[-1].version for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", ["dqn", "dmc"])
def test_the_optimizer_is_a_setting(name):
    adam, soap = (trained(name, small(steps=1500), **TINY, optimizer=kind)[-1] for kind in ("adam", "soap"))
    assert adam.version != soap.version


def test_exploration_is_even_over_the_legal_moves():
    arena, rows, values = in_mid_hand()
    masks, random = arena.masks, np.random.default_rng(1)
    row = masks.sum(axis=1).argmax()
    moves = values.choose(rows[[row] * 6000], 1, random)
    shares = np.bincount(moves, minlength=511) / 6000
    assert ((shares > 0) == masks[row]).all()
    assert shares == pytest.approx(masks[row] / masks[row].sum(), abs=0.015)


@pytest.mark.parametrize("network", ["cards", "mlp"])
def test_the_saved_agent_takes_the_move_of_highest_value(network):
    arena, rows, values = in_mid_hand(network)
    tables = arena.groups[0].array
    view = tables.view(tables.rows, tables.movers(tables.rows))
    assert (values.agent("q", 0)(*view) == values.choose(rows, 0, np.random.default_rng(0))).all()


def test_dqn_targets_never_come_from_an_illegal_move():
    arena, rows, values = in_mid_hand("mlp")
    with torch.no_grad():
        values.network.policy_out.bias[0] = 1000  # Drawing looks best, legal or not.
    found = targets(values, Sample(rows, None, np.zeros(len(rows)), np.ones(len(rows)), rows)).numpy()
    assert 0 < arena.masks[:, 0].sum() < len(rows)
    assert ((np.abs(found) > 100) == arena.masks[:, 0]).all()


@pytest.mark.parametrize("steps", [2, 23])
def test_dqn_returns_stop_at_an_episodes_end_and_at_the_newest_step(steps):
    random = np.random.default_rng(0)
    rewards, ended = random.normal(size=(steps, 3)), random.random((steps, 3)) < 0.2
    rows = np.arange(3 * steps + 3, dtype=np.float32).reshape(-1, 3, 1)
    replay = Replay(DqnSettings(buffer=30, n_steps=4, gamma=0.5), rows[0])
    for time in range(steps):
        replay.add(rows[time, :, 0], rows[time + 1], rewards[time], ended[time])
    sample = replay.sample(400, random)
    assert set(sample.actions) == set(range(3 * steps)[-30:])
    for row, action, reward, discount, later in zip(*sample, strict=True):
        time, table = divmod(action, 3)
        ends = ended[time : time + 4, table]
        length = ends.argmax() + 1 if ends.any() else len(ends)
        assert reward == pytest.approx(
            rewards[time : time + length, table] @ 0.5 ** np.arange(length), abs=1e-6
        )
        assert (row, discount) == (action, 0 if ends.any() else 0.5**length)
        assert ends.any() or later == action + 3 * length


@pytest.mark.parametrize("gamma", [1, 0.9])
def test_monte_carlo_gives_each_move_its_own_episodes_return_once(gamma):
    random = np.random.default_rng(0)
    rewards, ended = random.normal(size=(60, 3)).astype(np.float32), random.random((60, 3)) < 0.1
    episodes, found = Episodes(gamma), []
    for time in range(60):
        episodes.add(np.zeros((3, 1)), 3 * time + np.arange(3), rewards[time], ended[time])
        if time % 4 == 3:
            found += zip(*episodes.take_finished()[1:], strict=True)
    expected = {}
    for time, table in np.ndindex(60, 3):
        if ended[time:, table].any():
            rest = rewards[time : time + ended[time:, table].argmax() + 1, table]
            expected[3 * time + table] = rest @ gamma ** np.arange(len(rest))
    assert len(found) == len(expected)
    assert dict(found) == pytest.approx(expected, abs=1e-5)


def test_the_docs_give_each_default():
    page = (Path(__file__).parents[2] / "docs/configs.md").read_text("utf-8")
    table = page[page.index("| Setting | `ppo`") :].split("\n\n")[0].splitlines()
    heading, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-2]] for line in table)
    for place, name in enumerate(heading[1:], 1):
        defaults = SETTINGS[name]().model_dump()
        found = {row[0]: str(defaults.get(row[0], "")).removesuffix(".0") for row in rows}
        assert found == {row[0]: row[place] for row in rows}
