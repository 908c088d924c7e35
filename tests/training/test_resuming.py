import errno
import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import safetensors.torch
from small_runs import SMALL, blank_curves, outcome, rows  # noqa: F401

from command_line import empty_folder, rummy  # noqa: F401
from rummy_agents import load, resume, train
from rummy_agents._evaluation.duel import Duel
from rummy_agents._support.folders import locked
from rummy_agents._training.arena import Arena
from rummy_agents._training.config import load_config
from rummy_agents._training.run import checkpoints
from rummy_agents._training.trainer import Trainer
from rummy_env import InputError, Rules

SAMPLES = Path(__file__).parents[1] / "samples"
CONFIG = SMALL | {"steps": 2688, "variants": [{"rules": {"players": 3, "deals": 2}, "tables": 8}]}
CONFIG |= {"overlap": True, "checkpoint_seconds": 1000}
UPDATE = 24 * 16


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return outcome(train(CONFIG, tmp_path_factory.mktemp("runs") / "unbroken").path)


def before_update(monkeypatch, number, happening):
    update = Trainer.update

    def watched(trainer):
        if trainer.steps == number * UPDATE:
            monkeypatch.setattr(Trainer, "update", update)
            happening()
        return update(trainer)

    monkeypatch.setattr(Trainer, "update", watched)


@pytest.fixture(scope="module")
def stopped_once(tmp_path_factory):
    def stop(figures, agent):
        if figures["steps"] == 5 * UPDATE:
            signal.raise_signal(signal.SIGTERM)

    folder = tmp_path_factory.mktemp("runs") / "stopped"
    with pytest.raises(KeyboardInterrupt):
        train(CONFIG, folder, callback=stop)
    return folder


@pytest.fixture
def stopped(tmp_path, stopped_once):
    return shutil.copytree(stopped_once, tmp_path / "run")


def logged(folder):
    return len(rows(folder / "progress.csv")) if (folder / "progress.csv").exists() else 0


def test_a_run_goes_on_from_a_checkpoint_that_is_older_than_its_logs(stopped, unbroken):
    """That is what a kill leaves."""
    max((stopped / "checkpoints").iterdir()).unlink()
    assert outcome(resume(stopped).path) == unbroken


@pytest.mark.long
def test_a_killed_run_resumes_exactly(tmp_path, unbroken):
    (tmp_path / "config.yaml").write_text(json.dumps(CONFIG | {"checkpoint_seconds": 0}))
    folder, chance = tmp_path / "run", random.Random(0)
    for updates, arguments in ((1, ["config.yaml", "--out"]), (5, ["--resume"])):
        command = [sys.executable, "-m", "rummy_agents", "train", *arguments, "run"]
        with subprocess.Popen(command, cwd=tmp_path) as process:
            while logged(folder) < updates:
                assert process.poll() is None
                time.sleep(0.005)
            time.sleep(chance.random() / 20)
            with pytest.raises(InputError, match="Another process"):
                resume(folder)
            process.kill()
        assert not (folder / "report.json").exists()
    assert outcome(resume(folder).path) == unbroken


@pytest.mark.parametrize(
    ("number", "where", "calls", "updates"),
    [
        (signal.SIGINT, (Arena, "step"), 5, 0),
        (signal.SIGTERM, (Arena, "step"), 16 * 5 + 3, 4),  # With `overlap`, the other thread is learning.
        (signal.SIGINT, (Duel, "result"), 2, 2),
        (signal.SIGINT, (checkpoints, "write_tensors"), 1, 2),
    ],
)
def test_a_signal_stops_at_once_and_the_last_whole_update_is_saved(
    monkeypatch,
    rummy,  # noqa: F811
    unbroken,
    number,
    where,
    calls,
    updates,
):
    def signalling(*arguments):
        if next(count) == calls:
            signal.raise_signal(number)
            pytest.fail("The signal was put off")
        return original(*arguments)

    original, count = getattr(*where), itertools.count(1)
    monkeypatch.setattr(*where, signalling)
    Path("config.yaml").write_text(json.dumps(CONFIG))
    saved = f"Saved at step {updates * UPDATE:,}. " if updates else ""
    message = f"rummy: Stopped. {saved}To go on: rummy train --resume run"
    assert rummy("train", "config.yaml", "--out", "run") == (128 + number, "", [message])
    assert rummy("train", "--resume", "run")[0] == 0
    assert outcome(Path("run")) == unbroken


def test_a_full_disk_is_named_and_the_last_checkpoint_serves(tmp_path, monkeypatch, unbroken):
    def write_half(path, data):
        with path.open("wb") as file:
            file.write(data[: len(data) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before_update(monkeypatch, 4, lambda: monkeypatch.setattr(Path, "write_bytes", write_half))
    with pytest.raises(OSError, match=r"(?s)No space left.*rummy train --resume"):
        train(CONFIG, tmp_path / "run")
    monkeypatch.undo()
    assert not list(tmp_path.glob("**/.partial-*"))
    assert outcome(resume(tmp_path / "run").path) == unbroken


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) * 3 // 4] ^= 1
    path.write_bytes(data)


def test_the_older_checkpoint_serves_when_the_newer_is_damaged(stopped, unbroken):
    flip_a_bit(max((stopped / "checkpoints").iterdir()))
    with pytest.warns(UserWarning, match="damaged: its checksum"):
        assert outcome(resume(stopped).path) == unbroken


def test_a_run_that_cannot_go_on_says_why_and_is_left_alone(stopped):
    before = outcome(stopped)
    with locked(stopped), pytest.raises(InputError, match="Another process"):
        resume(stopped)
    config = (stopped / "config.yaml").read_text()
    (stopped / "config.yaml").write_text(config.replace("epochs: 1", "epochs: 3"))
    with pytest.raises(InputError, match="have changed: ppo"):
        resume(stopped)
    (stopped / "config.yaml").write_text(config)
    for path in (stopped / "checkpoints").iterdir():
        path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"is damaged.*No good checkpoint"):
        resume(stopped)
    assert outcome(stopped) == before
    with pytest.raises(InputError, match="not a run folder"):
        resume(stopped.parent)


@pytest.mark.parametrize("sample", ["run-v1", "run-v2", "run-v3"])
def test_a_stored_run_plays_and_resumes(tmp_path, sample):
    folder = shutil.copytree(SAMPLES / sample, tmp_path / "run")
    assert load(folder, Rules(max_turns=30)).version.startswith("sha256:")
    before = rows(folder / "progress.csv")
    assert resume(folder).steps == 2048
    after = rows(folder / "progress.csv")
    assert len(before) == 5 and len(after) == 8 and after[:5] == before


def test_a_checkpoint_of_version_1_gives_each_parameter_its_own_moments():
    trainer = Trainer(load_config(SAMPLES / "run-v1" / "config.yaml"))
    checkpoints.load_checkpoint(SAMPLES / "run-v1", trainer)
    stored = safetensors.torch.load_file(next((SAMPLES / "run-v1" / "checkpoints").iterdir()))
    names = [name for name, _ in trainer.network.named_parameters()]
    assert names[:3] == ["card_in.weight", "context_in.weight", "context_in.bias"]
    for index, (name, parameter) in enumerate(trainer.network.named_parameters()):
        assert parameter.equal(stored[f"learner/{name}"])
        assert trainer.optimizer.state[parameter]["exp_avg"].equal(stored[f"adam{index}/exp_avg"])
    assert (trainer.steps, len(trainer.league.versions)) == (1280, 3)
