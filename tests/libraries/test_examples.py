"""Each example learns in a short run. `test_rllib.py` has the one that starts Ray."""

import runpy
import subprocess

import numpy as np
import pytest
import torch
from running_examples import EXAMPLES, assert_it_learned, assert_the_commands_take, command

from rummy_env import Batch, Rules, SeatTracker

pytestmark = pytest.mark.libraries


def run(folder, *words):
    return subprocess.run(command(*words), cwd=folder, capture_output=True, text=True, timeout=1800)


@pytest.mark.parametrize(
    ("name", "steps", "policy"),
    [
        ("sb3_ppo", 50_000, "sb3.zip"),
        ("cleanrl_ppo", 50_000, "cleanrl.safetensors"),
        ("torchrl_ppo", 25_000, "torchrl.safetensors"),
        ("tianshou_ppo", 25_000, "tianshou.safetensors"),
        ("torch_self_play", 150_000, "self_play.safetensors"),
    ],
)
def test_it_learns_and_leaves_a_policy(name, steps, policy, tmp_path):
    done = run(tmp_path, name, "--steps", steps)
    assert done.returncode == 0, done.stderr
    assert_it_learned(done.stdout)
    assert_the_commands_take(tmp_path / policy)


def test_an_example_plays_gin_and_overwrites_nothing(tmp_path):
    words, policy = ("cleanrl_ppo", "--steps", 1, "--game", "gin"), tmp_path / "cleanrl.safetensors"
    assert run(tmp_path, *words).returncode == 0
    assert_the_commands_take(policy, "--rules", "game=gin")
    saved = policy.read_bytes()
    assert run(tmp_path, *words, "--seed", 1).returncode == 2
    assert policy.read_bytes() == saved


def test_self_play_credits_each_move_with_its_own_seats_result():
    """With no values and a lambda of 1, a move's return is what its seat is paid at the end of that hand."""
    example = runpy.run_path(str(EXAMPLES / "torch_self_play.py"))
    samples, tables = example["samples"], example["TABLES"]
    samples.__globals__["GAE_LAMBDA"] = 1
    batch = Batch(Rules(players=3), tables, encoding="ranked")
    tracker, step, zeros = SeatTracker(batch), batch.observe(), np.zeros(tables, np.float32)
    rollout, steps = [], []
    for time in range(400):
        eager = torch.from_numpy(
            step.masks * 0.05 ** np.arange(step.masks.shape[1])[[2, 3, 0, 1, *range(4, 15)]]
        )
        step, done = tracker.step(
            example["draw"](eager).numpy(), values=zeros, odds=time * tables + np.arange(tables)
        )
        rollout.append(done)
        steps.append((step.rewards, step.terminated))
    *_, places, _, returns = samples(rollout, [zeros] * len(rollout), 3)
    seats, (paid, ended) = (
        np.concatenate([done.seats for done in rollout[::-1]]),
        map(np.array, zip(*steps, strict=True)),
    )
    times, rows = np.divmod(places.numpy(), tables)
    first_ends = np.where(ended.any(0), ended.argmax(0), 400)[rows]
    settled = (times <= first_ends) & (first_ends < 300)
    expected = paid[first_ends[settled], rows[settled], seats[settled]] * example["REWARD_SCALE"]
    assert np.count_nonzero(expected) > 1000
    np.testing.assert_allclose(returns[settled], expected, atol=1e-5)
