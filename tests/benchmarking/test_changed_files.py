"""`compare` and `tune` never reuse a run whose files have changed. tests/jobs has the kinds of change."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from small_tasks import run_in_process, small

from rummy_agents import compare, tune
from rummy_agents._benchmarking import tasks
from rummy_agents._benchmarking.comparing import runner
from rummy_env import InputError
from rummy_env._support.checks import is_library

SAMPLE = Path(__file__).parents[1] / "samples" / "own-learner-v1"
CONFIG = {"task": "rummy-greedy-v0", "seeds": 2, "algorithms": {"a": "mine:learn"}}
TUNING = {"task": "rummy-greedy-v0", "trials": 2, "batch": 1, "final_seeds": 0}
TUNING["algorithms"] = {"a": {"learner": "mine:learn", "space": {"rate": {"low": 0, "high": 1}}}}


@pytest.fixture(autouse=True)
def jobs(monkeypatch, own_module):
    own_module("def learn(trial, rate=0.5):\n    return open('bot.txt').read()")
    Path("bot.txt").write_text("greedy")
    monkeypatch.setattr(
        tasks, "TASKS", {"rummy-greedy-v0": small(), "gin-small-v0": tasks.TASKS["gin-small-v0"]}
    )
    monkeypatch.setattr("rummy_agents._benchmarking.comparing.report.write_report", lambda *_: None)
    return run_in_process(monkeypatch)


@pytest.fixture
def edit_after_the_first_run(monkeypatch):
    def keep_and_edit(*given, keep=runner._keep):
        Path("bot.txt").write_text("random")
        return keep(*given)

    monkeypatch.setattr(runner, "_keep", keep_and_edit)


def test_an_outdated_run_is_made_again_and_kept_aside(jobs):
    assert compare(CONFIG, "c") == compare(CONFIG, "c")
    earlier = Path("c/a-seed-0/result.json").read_text()
    Path("bot.txt").write_text("random")
    with pytest.warns(UserWarning, match="bot.txt changed since a was run"):
        assert all(run["score"] < 0 for run in compare(CONFIG, "c").runs)
    assert (len(jobs), Path("c/outdated/1/a-seed-0/result.json").read_text()) == (4, earlier)

    Path("bot.txt").write_text("random\n")
    for record in Path("c").glob("*/files.json"):
        record.unlink()
    assert (len(compare(CONFIG, "c").runs), len(jobs)) == (2, 4)


def test_an_edit_during_a_comparison_averages_no_two_learners(edit_after_the_first_run):
    result = compare(CONFIG, "c", workers=1)
    assert [run["seed"] for run in result.runs] == [1]
    assert [(row["seed"], row["cause"][:21]) for row in result.failures] == [(0, "bot.txt changed while")]


@pytest.mark.parametrize("folder", ["rummy_env", "rummy_agents"])
def test_a_folder_of_the_user_s_may_have_the_name_of_one_of_ours(folder):
    assert not is_library(str(Path(folder, "mine.py").absolute()))
    assert is_library(sys.modules[folder].__file__)


def test_a_study_is_refused_until_the_change_is_undone():
    first = tune(TUNING, "t")
    Path("bot.txt").write_text("random")
    with pytest.raises(InputError, match=r"bot\.txt changed since the study of a"):
        tune(TUNING, "t")
    Path("bot.txt").write_text("greedy")
    assert tune(TUNING, "t") == first


def test_an_edit_during_a_tuning_ends_it(edit_after_the_first_run, jobs):
    with pytest.raises(InputError, match=r"bot\.txt changed since the study of a"):
        tune(TUNING, "t")
    assert len(jobs) == 1


@pytest.mark.parametrize(("newer", "runs"), [("c.yaml", 0), ("helper.py", 1)])
def test_a_run_of_release_0_1_counts_unless_a_file_is_newer(newer, runs, jobs, request, recwarn):
    request.addfinalizer(lambda: sys.modules.pop("helper", None))
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)
    for file in Path().glob("*.*"):
        os.utime(file, None if file.name == newer else (9, 9))
    os.utime("c/a-seed-0/result.json", (99, 99))
    assert ([run["score"] for run in compare("c.yaml", "c").runs], len(jobs)) == ([0], runs)
