"""A comparison over several tasks, and the shipped reference runs."""

import csv
import json
import shutil
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from small_tasks import run_in_process, small

from rummy_agents import TASKS, compare
from rummy_agents._benchmarking import tasks
from rummy_agents._benchmarking.comparing import pictures, report, runner
from rummy_agents._benchmarking.comparing.plan import plan_jobs
from rummy_agents._benchmarking.comparing.reference import reference_runs
from rummy_agents._benchmarking.suites import SUITES, anchor_scores
from rummy_agents._jobs.pool import Pool
from rummy_agents._jobs.process import Limits
from rummy_env import InputError

SAMPLES = Path(__file__).parents[1] / "samples"
SUITE = ("rummy-four-small-v0", "rummy-match-small-v0", "gin-small-v0")


@pytest.fixture(autouse=True)
def jobs(monkeypatch):
    monkeypatch.setattr(report, "save_figure", lambda figure, path: None)  # It takes most of the time.
    return run_in_process(monkeypatch)


def playing(bot):
    return lambda trial: bot


def test_the_released_suite_and_its_scale_have_not_changed():
    assert SUITES["small-v0"] == SUITE
    anchors = [score for name in SUITE for score in anchor_scores(TASKS[name])]
    assert anchors == pytest.approx([-37.87, 19.458, 0, 0.918, -56.653, 3.115], abs=1e-3)


def test_scores_are_normalised_and_aggregated_over_the_seeds_that_finished_everywhere(monkeypatch, jobs):
    def unsteady(trial):
        assert (trial.seed, trial.task.name) != (1, "gin-small-v0")
        return "greedy-v0"

    monkeypatch.setattr(tasks, "TASKS", {name: small(name) for name in SUITE})
    learners = {"low": playing("random-v0"), "high": playing("expert-v0"), "unsteady": unsteady}
    config = {"task": ["rummy-four-small-v0", "gin-small-v0"], "seeds": 2}
    result = compare(config, "c", learners=learners)
    high, middle, low = result.algorithms
    assert [(row["score"], row["low"], row["seeds"]) for row in (high, low)] == [(1, 1, 2), (0, 0, 2)]
    assert (middle["algorithm"], middle["seeds"], middle["low"]) == ("unsteady", 1, None)
    assert [(row["task"], row["seed"]) for row in result.failures] == [("gin-small-v0", 1)]
    assert [row["chance"] for row in result.improvements] == [1, 1, 1]
    assert {row["share"] for row in result.profiles if row["algorithm"] == "low" and row["above"] > 0} == {0}
    assert "unsteady on gin-small-v0, seed 1" in Path("c/report.md").read_text()

    saved, sample = (
        json.loads(p.read_text()) for p in (Path("c/comparison.json"), SAMPLES / "comparison-v4.json")
    )
    assert saved.keys() == sample.keys()
    for table in ("algorithms", "improvements", "runs", "curves", "tasks", "profiles"):
        with Path(f"c/{table}.csv").open() as file:
            assert saved[table][0].keys() == set(next(csv.reader(file))) == sample[table][0].keys()

    jobs.clear()
    one_task = compare(
        {"task": "rummy-four-small-v0", "seeds": 2}, "c/rummy-four-small-v0", learners=learners
    )
    assert (len(one_task.runs), jobs) == (6, [])
    assert compare(config | {"task": "small-v0"}, "c", learners={"low": learners["low"]}).task == "small-v0"
    assert {job.task.name for job in jobs} == set(SUITE[1:2])
    with pytest.raises(InputError, match="holds a comparison on small-v0"):
        compare({"task": "gin-small-v0"}, "c", learners=learners)


@pytest.mark.parametrize("task", ["rummy-greedy-v0", "manipulation-expert-v0", *SUITE])
def test_the_reference_runs_are_those_of_the_baselines(task):
    """It fails if a default of a learner changes, or if a new setting has no line in `_upgrade.py`."""
    runs = reference_runs(task)
    planned = plan_jobs("baselines", None, {"task": task})
    planned.sort(key=lambda job: (job.seed, job.algorithm))
    for run, job in zip(runs, planned, strict=True):
        assert {key: getattr(run, key) for key in job.identity} == job.identity
        assert (run.final.steps, run.evaluation["deals"]) == (job.task.steps, job.task.deals)


def test_beside_the_reference_only_the_users_learners_train_and_are_timed(jobs):
    changes = {"seeds": 1, "algorithms.dmc": {"learner": playing("random")}}
    result = compare(
        "baselines", "c", learners={"mine": playing("expert")}, overrides=changes, reference=True
    )
    assert [job.algorithm for job in jobs] == ["dmc", "mine"]
    timed = {row["algorithm"] for row in result.algorithms + result.curves if row["cpu_seconds"] is not None}
    assert timed == {run["algorithm"] for run in result.runs if run["source"] == "here"} == {"dmc", "mine"}
    assert {row["algorithm"] for row in result.algorithms} - timed == {
        "ppo",
        "dqn",
        "dmc (reference)",
        "maskable-ppo",
    }
    assert "2 of 2 runs finished, beside" in str(result)
    assert "|  | ranked | reference |" in Path("c/report.md").read_text()
    by_steps, by_time, _ = pictures.draw_task(result, [row["algorithm"] for row in result.algorithms]).axes
    assert (len(by_steps.collections), len(by_time.collections)) == (6, 2)


@pytest.mark.parametrize("task", ["rummy-greedy-v0", "manipulation-expert-v0", "small-v0"])
def test_the_docs_give_the_figures_of_the_reference_runs(task):
    page = (Path(__file__).parents[2] / "docs/results/baselines.md").read_text("utf-8")
    page = page.replace("\N{MINUS SIGN}", "-").splitlines()
    result = compare("baselines", "c", overrides={"task": task}, reference=True)
    forms = {"points_per_hand": "+.1f", "match_win_rate": ".0%", "normalised_iqm": ".2f"}
    for row in result.algorithms + result.tasks:
        score, low, high = (
            f"{row[key]:{forms[row.get('metric', result.metric)]}}" for key in ("score", "low", "high")
        )
        cell = f"| {score} ({low} to {high}) |"
        assert any(line.startswith(f"| `{row['algorithm']}`") and cell in line for line in page), cell


def test_a_task_without_reference_runs_says_so(refusal):
    line = refusal("compare", "baselines", "--reference", "--set", "task=rummy-match-v0")
    assert "No reference runs ship for rummy-match-v0, only for " in line


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_folder_of_the_untuned_baselines_reports_and_gains_no_tuned_run(version, rummy, jobs):
    (folder := Path("runs/rummy-greedy-v0/ppo-seed-0")).mkdir(parents=True)
    shutil.copy(SAMPLES / "trial-v1.json", folder / "result.json")
    summary = json.loads((SAMPLES / f"comparison-v{version}.json").read_text()) | {"task": "rummy-greedy-v0"}
    (folder.parent / "comparison.json").write_text(json.dumps(summary))
    for _ in range(2):
        status, output, (line,) = rummy("compare", "baselines", "--set", "seeds=1")
        assert (status, jobs, "1 of 1 runs finished" in output) == (0, [], True)
        assert "untuned defaults of release 0.1.0 for ppo, and leaves out dqn, dmc, maskable-ppo" in line
    status, _, errors = rummy("compare", "baselines", "--set", "algorithms.ppo.settings.optimizer=soap")
    assert (status, jobs, "differs from the config in its settings" in errors[0]) == (2, [], True)


def test_a_released_folder_that_never_ran_our_learners_takes_the_tuned_ones(rummy, jobs):
    Path("c/mine-seed-0").mkdir(parents=True)
    summary = json.loads((SAMPLES / "comparison-v1.json").read_text()) | {"task": "rummy-greedy-v0"}
    Path("c/comparison.json").write_text(json.dumps(summary))
    assert (rummy("compare", "baselines", "--reference", "--out=c")[::2], jobs) == ((0, []), [])


def test_waiting_runs_hold_no_copy_of_their_learner():
    def peak(seeds):
        planned = plan_jobs({"task": "gin-small-v0", "seeds": seeds}, {"big": learner}, {})
        tracemalloc.start()
        with pytest.raises(KeyboardInterrupt):
            next(runner.run_the_rest(planned, Path("c"), Pool(1, Limits(), stop)))
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    def stop(*_):
        raise KeyboardInterrupt

    learner = partial(lambda trial, table: "greedy", table=np.zeros(10**6, np.uint8))
    assert peak(50)[0] < peak(5)[0] + 10**5
