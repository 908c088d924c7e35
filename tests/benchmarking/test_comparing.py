"""`rummy compare`, with real worker processes."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest
from small_tasks import run_in_process, small

from rummy_agents import compare, evaluate_task
from rummy_agents._benchmarking import tasks
from rummy_agents._jobs.pool import Pool, packed
from rummy_agents._jobs.process import Job, Limits
from rummy_env import Game, InputError

LEARNERS = """
    import os, pathlib, time

    def steady(trial):
        print("chatter")
        yield "expert"

    def dies(trial):
        if not pathlib.Path("mended").exists():
            os._exit(9)
        yield "greedy"

    def cheats(trial):
        def always_draw(observations, masks):
            return [0] * len(masks)
        yield always_draw

    def waits(trial):
        (trial.folder / "pid.tmp").write_text(str(os.getpid()))
        (trial.folder / "pid.tmp").rename(trial.folder / "pid")
        time.sleep(600)
"""


@pytest.fixture(autouse=True)
def tiny_task(monkeypatch):
    monkeypatch.setattr(tasks, "TASKS", {"rummy-greedy-v0": small(steps=10_000, deals=40)})


def timeless(rows):
    return [{key: value for key, value in row.items() if "seconds" not in key} for row in rows]


def test_runs_side_by_side_give_what_they_give_one_after_another(monkeypatch):
    def careless(trial):
        """It is defined in a function, as in a notebook, and seeds none of the generators that it uses."""
        import random

        import numpy as np
        import torch

        taste = np.random.rand(511) + torch.rand(511).numpy() + [random.random() for _ in range(511)]
        return lambda observations, masks: (taste * masks).argmax(axis=1)

    config = {"task": "rummy-greedy-v0", "seeds": [7], "algorithms": {"dqn": None, "careless": careless}}
    one = compare(config, "side-by-side", workers=2)
    run_in_process(monkeypatch)
    two = compare(config, "in-turn")
    assert (one.failures, len(one.runs), len(one.curves)) == ([], 2, 11)
    for table in ("runs", "curves", "algorithms", "improvements"):
        assert timeless(getattr(one, table)) == timeless(getattr(two, table))
    for file in ("dqn-seed-7/last.safetensors", "careless-seed-7/deals.csv"):
        assert (one.path / file).read_bytes() == (two.path / file).read_bytes()
    again = evaluate_task(one.path / "dqn-seed-7/last.safetensors", "rummy-greedy-v0")
    assert again.points_per_hand == one.runs[0]["score"]


def test_a_failed_run_loses_no_other_and_is_the_only_one_run_again(own_module, rummy, monkeypatch):
    own_module(LEARNERS)
    Path("c.yaml").write_text("task: rummy-greedy-v0\nseeds: 1\nalgorithms: {a: mine:dies, b: mine:steady}")
    folder = Path("runs/rummy-greedy-v0")
    status, output, errors = rummy("compare", "c.yaml", "--add", "mine:cheats", "--workers", "1", "--json")
    assert (status, [run["algorithm"] for run in json.loads(output)["runs"]]) == (2, ["b"])
    assert "a, seed 0, failed: Its process ended with status 9" in errors[0]
    assert "mine:cheats, seed 0, failed: The player always_draw gave no legal move" in errors[1]
    (position,) = folder.glob("*/position.json")
    assert str(position) in errors[1]
    assert 0 not in Game.from_json(position.read_text()).legal_actions()
    assert "status 9" in (folder / "report.md").read_text()
    assert "chatter" in (folder / "b-seed-0/log.txt").read_text()

    written = (folder / "b-seed-0/result.json").stat().st_mtime_ns
    Path("mended").touch()
    run_in_process(monkeypatch)
    status, output, errors = rummy("compare", "c.yaml")
    assert (status, errors) == (0, [])
    assert "2 of 2 runs finished" in output
    assert (folder / "b-seed-0/result.json").stat().st_mtime_ns == written


def test_a_finished_run_stands_only_for_the_same_learner_and_states_its_encoding(monkeypatch):
    def learn(trial, bot):
        trial.env(2, encoding="ranked")
        return bot

    run_in_process(monkeypatch)
    config = {"task": "rummy-greedy-v0", "seeds": 1}
    first = compare(config, "c", learners={"mine": partial(learn, bot="greedy")})
    assert [(row["score"], row["encoding"]) for row in first.algorithms] == [(0, "ranked")]
    with pytest.raises(InputError, match="differs from the config in its learner's values"):
        compare(config, "c", learners={"mine": partial(learn, bot="random")})
    assert compare(config, "c", learners={"mine": partial(learn, bot="greedy")}) == first


def test_a_run_is_held_to_its_limits_and_a_signal_is_told_from_a_failure(own_module, rummy):
    own_module(LEARNERS)
    words = ["compare", "baselines", "--set", "seeds=1", "--set", "algorithms={w: mine:waits}"]
    assert "longer than the time limit of 0.1 s" in rummy(*words, "--time-limit", "0.1")[2][0]
    assert "more than the memory limit of 0.001 GB" in rummy(*words, "--memory-limit", "0.001")[2][0]
    assert "memory_limit must be more than 0 GB" in rummy(*words, "--memory-limit", "0")[2][0]
    call = packed("It", lambda folder: os.kill(os.getpid(), signal.SIGTERM))
    ((_, ending),) = Pool(1, Limits()).run([(None, Job(call, Path(), Path(), "log.txt"))])
    assert ending.is_stopped


def test_a_killed_comparison_leaves_no_process_and_no_lock(own_module, refusal, monkeypatch):
    own_module(LEARNERS)
    words = ["compare", "baselines", "--set", "seeds=1", "--set", "algorithms={w: mine:waits}", "--out", "c"]
    parent, note = subprocess.Popen([sys.executable, "-m", "rummy_agents", *words]), Path("c/w-seed-0/pid")
    try:
        while not note.exists():
            assert parent.poll() is None
            time.sleep(0.1)
        worker = psutil.Process(int(note.read_text()))
        assert "Another process is writing" in refusal(*words)
    finally:
        parent.kill()
        parent.wait()
    worker.wait(timeout=120)
    run_in_process(monkeypatch)
    config = {"task": "rummy-greedy-v0", "seeds": 1, "algorithms": {"w": "mine:steady"}}
    assert len(compare(config, "c").runs) == 1
