"""Whatever happens around a run, its work is kept, and it goes on as the same run."""

import json
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from small_runs import SMALL, blank_curves, outcome, rows  # noqa: F401
from tensorboard.backend.event_processing import event_accumulator, plugin_event_accumulator

from command_line import empty_folder, refusal, rummy  # noqa: F401
from rummy_agents import resume, train
from rummy_agents._networks import weights
from rummy_agents._training.run import loop
from rummy_agents._training.trainer import Trainer
from rummy_env import InputError

TINY = SMALL | {"steps": 1024, "imitation": {"steps": 256}}


def stopping_at(steps):
    def stop(figures, agent):
        if figures["steps"] == steps:
            raise KeyboardInterrupt

    return stop


def stopped(config, folder="run", steps=512):
    with pytest.raises(KeyboardInterrupt):
        train(config, folder, callback=stopping_at(steps))
    return Path(folder).absolute()


def weights_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.safetensors")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train(TINY | {"checkpoint_seconds": 0}, tmp_path_factory.mktemp("runs") / "finished").path


@pytest.mark.parametrize("gone", ["checkpoints/*", "checkpoints/*1024.*", "checkpoints/* report.json"])
def test_finished_weights_are_never_overwritten(finished, gone):
    folder = shutil.copytree(finished, Path("run"))
    for path in [path for pattern in gone.split() for path in folder.glob(pattern)]:
        path.unlink()
    with pytest.raises(InputError, match=r"has finished.*start_from"):
        resume(folder)
    assert weights_files(folder) == weights_files(finished)


def test_an_unfinished_run_without_checkpoints_starts_again_and_keeps_its_weights(finished):
    folder = stopped(TINY)
    shutil.rmtree(folder / "checkpoints")
    (folder / "best-256.safetensors").write_bytes(b"the user's own")
    before = weights_files(folder)
    with pytest.warns(UserWarning, match="starts again"):
        assert outcome(resume(folder).path) == outcome(finished)
    assert (folder / "last-512.safetensors").read_bytes() == before["last.safetensors"]
    assert set(before.values()) <= set(weights_files(folder).values())


def test_resuming_a_finished_run_writes_only_the_weights_that_are_missing(finished):
    folder = shutil.copytree(finished, Path("run"))
    (folder / "best.safetensors").write_bytes(b"the user's own")
    (folder / "last.safetensors").unlink()
    resume(folder)
    assert weights_files(folder) == weights_files(finished) | {"best.safetensors": b"the user's own"}


def test_weights_that_are_older_than_the_last_checkpoint_are_brought_up_to_date(finished):
    folder = stopped(TINY)
    shutil.copytree(finished / "checkpoints", folder / "checkpoints", dirs_exist_ok=True)
    resume(folder)
    assert weights_files(folder) == weights_files(finished)


def test_a_checkpoint_may_be_larger_than_a_weights_file_but_weights_that_could_not_load_are_refused(
    monkeypatch,
):
    monkeypatch.setattr(weights, "MAX_BYTES", 20_000)
    folder = stopped(TINY)
    assert max(path.stat().st_size for path in (folder / "checkpoints").iterdir()) > 20_000
    assert resume(folder).steps == 1024
    with pytest.raises(InputError, match="weights file"):
        train(TINY | {"network": {}}, "large")


def test_a_run_resumes_from_anywhere_with_the_files_and_modules_that_it_named(finished, monkeypatch):
    shutil.copytree(finished, "3e-4")
    Path("first_legal.py").write_text("def play(observations, masks): return masks.argmax(axis=1)")
    config = TINY | {"start_from": "3e-4", "opponents": ["3e-4", "first_legal:play", "./first_legal.py:play"]}
    config["eval"] = TINY["eval"] | {"opponents": "3e-4"}
    search_path = sys.path.copy()
    unbroken, folder = train(config, "unbroken").path.absolute(), stopped(config, "runs/stopped")
    sys.path[:] = search_path
    del sys.modules["first_legal"]
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert list(resume(folder).results) == ["3e-4"]
    assert outcome(folder) == outcome(unbroken)


@pytest.mark.parametrize(
    ("changes", "edited"),
    [
        ({"opponents": "bot.py:policy"}, "bot.py"),
        ({"opponents": "bot:policy"}, "late_helper.py"),
        ({"imitation": {"teacher": "bot.py:policy", "steps": 256}}, "side.txt"),
        ({"eval": TINY["eval"] | {"opponents": "rival"}}, "rival/best.safetensors"),
    ],
)
def test_resume_names_a_file_that_has_changed_but_minds_no_other(finished, changes, edited):
    def stop(figures, agent):
        Path("notes.txt").read_text()
        return False

    for name in ("rival", "first"):
        shutil.copytree(finished, name)
    Path("bot.py").write_text(
        "def policy(observations, masks):\n import late_helper as h\n return h.play(masks)"
    )
    Path("late_helper.py").write_text(
        "def play(masks): return open('side.txt').close() or masks.argmax(axis=1)"
    )
    Path("side.txt").touch()
    Path("notes.txt").touch()
    train(TINY | {"steps": 512, "start_from": "first"} | changes, "run", callback=stop)
    for name in ("bot", "late_helper"):
        sys.modules.pop(name, None)
    shutil.rmtree("first")
    Path("notes.txt").write_text("The callback's own.")
    before = Path(edited).read_bytes()
    Path(edited).write_bytes(before + b"\n")
    with pytest.raises(InputError, match=f"have changed since: {edited}"):
        resume("run")
    Path(edited).write_bytes(before)
    assert resume("run").steps == 512
    for name in ("bot", "late_helper"):
        sys.modules.pop(name, None)


def test_a_name_that_the_first_release_left_unquoted_is_still_a_name(finished):
    shutil.copytree(finished, "3e-4")
    Path("run").mkdir()
    Path("run/config.yaml").write_text(yaml.safe_dump(TINY | {"steps": 256, "start_from": "3e-4"}))
    assert resume("run").steps == 256


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")  # TensorBoard's writer.
@pytest.mark.parametrize(
    "name", ["progress.csv", "evaluations.csv", "tensorboard", "curve.png", "report.json"]
)
def test_a_log_that_cannot_be_written_does_not_end_the_run(finished, name):
    def obstruct(figures, agent):
        path = Path("run", name)
        if figures["steps"] == 256:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
            path.touch() if name == "tensorboard" else path.mkdir()

    with pytest.warns(UserWarning, match=f"Cannot write run.{name}.*goes on") as warned:
        run = train(TINY, "run", callback=obstruct)
    assert len(warned) == 1 and run.results
    assert weights_files(run.path) == weights_files(finished)


def test_a_log_that_missed_rows_catches_up(finished):
    def obstruct(figures, agent):
        if figures["steps"] == 256:
            Path("run/progress.csv").unlink()
            Path("run/progress.csv").mkdir()
        if figures["steps"] == 768:
            Path("run/progress.csv").rmdir()

    with pytest.warns(UserWarning, match="progress.csv"):
        train(TINY, "run", callback=obstruct)
    assert outcome(Path("run")) == outcome(finished)


def test_a_checkpoint_that_failed_is_not_called_saved():
    with pytest.raises(OSError, match="checkpoints") as failure:
        train(TINY | {"imitation": {}}, "run", callback=lambda *_: Path("run/checkpoints").touch())
    assert failure.value.__notes__ == ["To go on: rummy train --resume run"]


def test_sigterm_during_the_report_stops_at_once(rummy, monkeypatch, finished):  # noqa: F811
    Path("tiny.yaml").write_text(json.dumps(TINY))
    with monkeypatch.context() as patch:
        patch.setattr(loop, "make_report", lambda *_: signal.raise_signal(signal.SIGTERM) or pytest.fail())
        assert rummy("train", "tiny.yaml", "--out", "run")[0] == 128 + signal.SIGTERM
    assert outcome(resume("run").path) == outcome(finished)


@pytest.mark.parametrize("allocate", [np.empty, torch.empty])
def test_running_out_of_memory_gets_one_line(refusal, monkeypatch, allocate):  # noqa: F811
    monkeypatch.setattr(Trainer, "update", lambda _: allocate(2**58))
    Path("tiny.yaml").write_text(json.dumps(TINY))
    assert "Use fewer tables" in refusal("train", "tiny.yaml")


def test_runs_in_two_threads_give_what_each_gives_alone_and_touch_no_generator(finished):
    before = torch.get_rng_state(), np.random.get_state()[1].copy(), torch.get_num_threads()
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda name: train(TINY, name), ("a", "b")))
    assert [outcome(run.path) for run in runs] == [outcome(finished)] * 2
    assert torch.equal(before[0], torch.get_rng_state()) and (before[1] == np.random.get_state()[1]).all()
    assert before[2] == torch.get_num_threads()


@pytest.mark.parametrize("reader", [event_accumulator, plugin_event_accumulator])
def test_an_open_tensorboard_follows_a_resumed_run_and_keeps_its_times(reader):
    def points():
        events = getattr(board.Reload(), "Scalars", board.Tensors)("train/entropy")
        return [(event.step, event.wall_time) for event in events]

    folder = stopped(TINY | {"checkpoint_seconds": 0}, steps=768)
    max((folder / "checkpoints").iterdir()).unlink()  # As if it was killed before that one.
    board = reader.EventAccumulator(str(folder / "tensorboard"), {"tensors": 0, "scalars": 0})
    before = points()
    resume(folder)
    assert (
        [step for step, _ in points()]
        == [256, 512, 768, 1024]
        == [int(row["steps"]) for row in rows(folder / "progress.csv")]
    )
    assert points()[:2] == before[:2]
