"""`compare` and `tune` on a Ray with two nodes, which can reach loopback alone and cannot see our folder."""

import json
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from rummy_agents._jobs.record import load_uses
from rummy_agents.rllib._starting import SWITCHES, _kept_from_home

pytestmark = pytest.mark.ray

RUMMY = [sys.executable, "-m", "rummy_agents"]

# `ray start` adds no second node to a Ray that keeps to loopback, so Ray's own local cluster stands in.
NODES = """
import sys
from ray.cluster_utils import Cluster

cluster = Cluster()
for _ in range(2):
    cluster.add_node(resources={"TPU": 0}, include_dashboard=False, node_ip_address="127.0.0.1")
print(cluster.address, flush=True)
sys.stdin.read()
"""
LEARNER = """
import os, pathlib, time
import numpy as np

def learn(trial, notes, tilt=1.0, taste="taste.txt"):
    from beside import SIZE

    assert not os.path.exists(pathlib.Path(notes).read_text()) or "RAY_RAYLET_PID" not in os.environ
    with open(f"{notes}.log", "a") as log:
        print(trial.seed, os.getpid(), os.environ.get("RAY_RAYLET_PID"), file=log)
    while os.path.exists(f"{notes}.hold"):
        time.sleep(0.1)
    liking = np.random.rand(SIZE) + tilt * np.loadtxt(taste)
    return lambda observations, masks: (liking * masks).argmax(axis=1)
"""


@pytest.fixture(autouse=True)
def home(loopback_only, monkeypatch):
    """Every switch of `local_ray`. The path is short, since Ray keeps its sockets below it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        for name, value in (SWITCHES | _kept_from_home() | {"HOME": home, "RAY_TMPDIR": home}).items():
            monkeypatch.setenv(name, value)
        # A head that `ray.init` did not start reports that its statistics are off, unless it has no URL.
        monkeypatch.setenv("RAY_USAGE_STATS_REPORT_URL", "")
        yield home


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


@pytest.fixture
def cluster(home, tmp_path, monkeypatch):
    """Gives its address. The current folder has a learner, and configs that name it."""
    work, notes = tmp_path / "work", tmp_path / "notes"
    work.mkdir()
    monkeypatch.chdir(work)
    notes.write_text(str(work / "mine.py"))
    Path("mine.py").write_text(LEARNER)
    Path(".gitignore").write_text("taste.txt")
    Path("beside.py").write_text("SIZE = 513")
    Path("taste.txt").write_text("1 " * 200 + "0 " * 313)
    mine = {"learner": "mine:learn", "settings": {"notes": str(notes), "taste": "taste.txt"}}
    Path("c.yaml").write_text(json.dumps({"task": "gin-small-v0", "seeds": 2, "algorithms": {"mine": mine}}))
    searched = {"mine": mine | {"space": {"tilt": {"low": 0, "high": 1}}}}
    searched["ppo"] = {"settings": {"tables": 50}, "space": {"entropy": {"low": 0, "high": 0.1}}}
    tuning = {"task": "gin-small-v0", "steps": 2000, "deals": 20, "trials": 1, "final_seeds": 0}
    Path("t.yaml").write_text(json.dumps(tuning | {"algorithms": searched}))
    script = (
        f"mount -t tmpfs none {shlex.quote(str(work))} && exec {shlex.join([sys.executable, '-c', NODES])}"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with psutil.Popen(["unshare", "--mount", "sh", "-c", script], cwd=home, **pipes) as nodes:
        try:
            yield nodes.stdout.readline().strip()
        finally:
            kill(nodes)


def rummy(*words):
    return subprocess.Popen(
        [*RUMMY, *words, "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def result(process):
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return json.loads(output)


def test_results_equal_a_local_runs_though_a_run_a_worker_and_a_node_are_killed(cluster, tmp_path):
    def started(count):
        """The seed, the process and the node of each run that has started, once there are so many."""
        while len(lines := log.read_text().splitlines()) < count:
            assert driver.poll() is None, driver.communicate()
            time.sleep(0.1)
        return [line.split() for line in lines]

    outsider = ["unshare", "--pid", "--fork", "--mount-proc", *RUMMY, "tune", "t.yaml", "--address", cluster]
    assert "This machine has not joined" in subprocess.run(outsider, capture_output=True, text=True).stderr

    there, here = (result(rummy("tune", "t.yaml", *words)) for words in (["--address", cluster], ["--out=t"]))
    assert (there, [row["cause"] for row in there["trials"]]) == (here, [None, None])

    log, hold = tmp_path / "notes.log", tmp_path / "notes.hold"
    log.write_text("")
    hold.touch()
    driver = rummy("compare", "c.yaml", "--address", cluster, "--out=there")
    (raylet, (seed, pid)), _ = sorted(
        ((psutil.Process(int(raylet)), run) for *run, raylet in started(2)),
        key=lambda node: -node[0].create_time(),
    )
    assert len({node for *_, node in started(2)}) == 2
    psutil.Process(int(pid)).kill()
    psutil.Process(int(started(3)[2][1])).parent().kill()
    started(4)
    kill(raylet)
    hold.unlink()
    there = result(driver)
    assert [again for again, *_ in started(5)[2:]] == [seed] * 3

    here = result(rummy("compare", "c.yaml", "--out=here"))
    assert (there["runs"], there["curves"], there["failures"]) == (here["runs"], here["curves"], [])
    for name in ("result.json", "deals.csv", "evaluations.csv"):
        assert Path("there/mine-seed-1", name).read_bytes() == Path("here/mine-seed-1", name).read_bytes()
    read = {use.name for use in load_uses(Path("there/mine-seed-1")) if use.how == "opened" and use.is_sure}
    assert read == {"mine.py", "beside.py", "taste.txt"}


@pytest.mark.parametrize(("command", "listens"), [("compare", True), ("tune", False)])
def test_an_address_where_no_ray_answers_is_named(command, listens, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket() as other:
        other.bind(("127.0.0.1", 0))
        if listens:
            other.listen()
        address = f"127.0.0.1:{other.getsockname()[1]}"
        process = rummy(command, "baselines", "--address", address)
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, f"rummy: No Ray answers at {address}" in errors) == (2, True), errors
    assert not Path("runs").exists()


def test_self_play_gives_the_same_scores_there_as_here(cluster):
    learners = {name: {"space": {"learning_rate": [1e-3]}} for name in ("mmd", "psro")}
    budget = {"steps": 30_000, "deals": 20, "exploiter_steps": 5000, "trials": 1, "final_seeds": 0}
    Path("s.yaml").write_text(json.dumps({"task": "gin-self-play-v0", **budget, "algorithms": learners}))
    there, here = (result(rummy("tune", "s.yaml", *words)) for words in (["--address", cluster], ["--out=s"]))
    assert (there, [row["cause"] for row in there["trials"]]) == (here, [None, None])
