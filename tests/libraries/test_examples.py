"""Each example learns in a short run. `test_rllib.py` has the one that starts Ray."""

import subprocess

import pytest
from running_examples import assert_it_learned, assert_the_commands_take, command

pytestmark = pytest.mark.libraries


def run(folder, *words):
    return subprocess.run(command(*words), cwd=folder, capture_output=True, text=True, timeout=1800)


@pytest.mark.parametrize(
    ("name", "steps", "policy"),
    [
        ("sb3_ppo", 50_000, "sb3.zip"),
        ("cleanrl_ppo", 50_000, "cleanrl.safetensors"),
        ("torchrl_ppo", 50_000, "torchrl.safetensors"),
        ("tianshou_ppo", 50_000, "tianshou.safetensors"),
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
