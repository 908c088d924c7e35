"""The RLlib parts by themselves, and self-play on a Ray that can reach loopback alone."""

import re
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import psutil
import pytest
from running_examples import assert_it_learned, assert_the_commands_take, command

from rummy_agents import rllib
from sample_games import for_each_game_and_encoding

PROGRESS = re.compile(r"([\d,]+) steps: (\d+) runners, (\d+) restarted")
EACH_ENCODING = pytest.mark.parametrize("encoding", ["plain", "cards", "ranked"])

# Stands in for a cluster: it starts Ray, and runs the given command against it.
HEAD_NODE = """
import subprocess, sys
from rummy_agents.rllib import local_ray
with local_ray(cpus=1) as address:
    sys.exit(subprocess.call([*sys.argv[1:], "--address", address]))
"""


@pytest.fixture(autouse=True)
def ray_never_starts_by_itself(monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_AUTO_CONNECT", "0")


@pytest.mark.libraries
@for_each_game_and_encoding
def test_the_module_plays_legally_and_each_seat_is_paid_once(game, encoding):
    import torch

    options = {"game": game} | ({} if game == "gin" else {"players": 3, "deals": 2})
    torch.manual_seed(0)
    env = rllib.RummyMultiAgentEnv({**options, "encoding": encoding, "illegal_action": "raise"})
    spaces = {
        "observation_space": env.observation_spaces["player_0"],
        "action_space": env.action_spaces["player_0"],
    }
    module = rllib.MaskedModule(**spaces, model_config={"policy_layers": [8, 8]})
    observations, _ = env.reset(seed=1)
    paid, points = dict.fromkeys(env.possible_agents, 0.0), 0
    ended = {"__all__": False}
    while not ended["__all__"]:
        ((agent, seen),) = observations.items()
        assert seen in env.observation_spaces[agent]
        batch = {"obs": {key: torch.from_numpy(array)[None] for key, array in seen.items()}}
        odds = module.forward_exploration(batch)["action_dist_inputs"].softmax(1)
        assert np.array_equal(odds[0] > 0, seen["action_mask"])
        assert module.compute_values(batch).shape == (1,)
        hands, game = env.env.game.hands_played, env.env.game
        observations, rewards, ended, _, _ = env.step({agent: int(odds.multinomial(1))})
        for agent, reward in rewards.items():
            paid[agent] += reward
        if game.hands_played > hands:
            points += np.array(game.last_hand.hand_points)
    np.testing.assert_allclose(list(paid.values()), points / 100, atol=1e-6)
    assert not sys.modules["ray"].is_initialized()


@pytest.mark.libraries
@pytest.mark.filterwarnings("ignore:An illegal action")
@EACH_ENCODING
def test_the_environment_passes_rllibs_check_and_runners_share_no_deal(encoding):
    from ray.rllib.env.env_context import EnvContext
    from ray.rllib.utils.pre_checks.env import check_multiagent_environments

    def first_view(runner):
        env = rllib.RummyMultiAgentEnv(EnvContext({"encoding": encoding}, worker_index=runner))
        check_multiagent_environments(env)
        (seen,) = env.reset(seed=3)[0].values()
        return seen["observation"].tobytes()

    assert first_view(1) == first_view(1) != first_view(2)


@contextmanager
def started(words, folder):
    """The process. If a test fails, Ray's own reaper ends the rest once the driver is gone."""
    with psutil.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as driver:
        try:
            yield driver
        finally:
            if driver.poll() is None:
                driver.kill()


def runners_of(driver):
    found = []
    for child in driver.children(recursive=True):
        try:
            found += [child] if "".join(child.cmdline()).startswith("ray::MultiAgentEnvRunner") else []
        except psutil.Error:
            continue
    return found


@pytest.mark.ray
def test_self_play_learns_on_two_runners_though_one_is_killed(loopback_only, tmp_path):
    with started(command("rllib_self_play", "--steps", 40_000), tmp_path) as driver:
        output = ""
        while not PROGRESS.search(output):
            output += (line := driver.stdout.readline())
            assert line, output
        victim, _ = runners_of(driver)
        victim.kill()
        output += driver.stdout.read()
        assert driver.wait() == 0
    print(output)
    progress = [[int(number.replace(",", "")) for number in line] for line in PROGRESS.findall(output)]
    assert progress[0][1:] == [2, 0]
    assert progress[-1][0] >= 40_000
    assert progress[-1][1:] == [2, 1]
    assert_it_learned(output)
    assert_the_commands_take(tmp_path / "rllib.safetensors")


@pytest.mark.ray
def test_the_same_script_joins_a_running_ray(loopback_only, tmp_path):
    script = command("rllib_self_play", "--steps", 1, "--runners", 1, "--game", "gin")
    done = subprocess.run(
        [sys.executable, "-c", HEAD_NODE, *script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Connecting to existing Ray cluster" in done.stderr
    assert PROGRESS.search(done.stdout)[2] == "1"
    assert_the_commands_take(tmp_path / "rllib.safetensors", "--rules", "game=gin")
