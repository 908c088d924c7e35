"""`rummy tune`. Its runs are those of `compare`, whose tests have real processes."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import optuna
import pytest
import yaml
from small_tasks import run_in_process, small

from rummy_agents import compare, tune
from rummy_agents._benchmarking import suites, tasks
from rummy_agents._benchmarking.comparing.plan import MAX_SEEDS, plan_jobs
from rummy_agents._benchmarking.learners import dmc
from rummy_agents._benchmarking.tasks import final_score
from rummy_agents._benchmarking.tuning.plan import plan_searches
from rummy_env import InputError

HERE = Path(__file__).parent
LEARNER = """
    def learn(trial, skill=0.0, layers=(), depth=1, fixed=None):
        if depth == 3:
            raise OverflowError("it diverged")
        return "expert-v0" if skill > 0.5 else "random-v0"
"""
CONFIG = """
task: rummy-greedy-v0
deals: 10
trials: 11
batch: 3
algorithms:
  mine:
    learner: mine:learn
    settings: {fixed: 7}
    space: {skill: {low: 0, high: 1}, layers: [[8], [8, 8]], depth: {low: 1, high: 3}}
"""
KILLED = """
import os, pytest, small_tasks
from rummy_agents import tune
from rummy_agents._benchmarking.tuning.studies import Study
small_tasks.run_in_process(pytest.MonkeyPatch())
add = Study.add
Study.add = lambda study, *trial: os.kill(os.getpid(), 9) if len(study.trials) == 10 else add(study, *trial)
tune("t.yaml", "killed", workers=1)
"""


@pytest.fixture(autouse=True)
def jobs(monkeypatch, own_module):
    own_module(LEARNER)
    Path("t.yaml").write_text(CONFIG)
    return run_in_process(monkeypatch)


def test_a_users_learner_is_tuned_and_then_compared_on_other_seeds_and_deals(rummy, jobs, monkeypatch):
    status, output, errors = rummy("tune", "t.yaml", "--json")
    folder, result = Path("runs/tune-rummy-greedy-v0"), json.loads(output)
    (winner,), trials = result["winners"], result["trials"]
    assert (status, result) == (0, json.loads((folder / "tuning.json").read_text()))
    assert (winner["seeds"], winner["settings"]["fixed"]) == (3, 7)
    assert 0.5 < winner["settings"]["skill"] < 1
    assert winner["settings"]["layers"] in ([8], [8, 8])

    failed = [trial["trial"] for trial in trials if trial["cause"]]
    assert failed == [trial["trial"] for trial in trials if trial["params"]["depth"] == 3] != []
    assert [line.count("OverflowError: it diverged") for line in errors] == [1] * len(failed)
    study = optuna.load_study(study_name="mine", storage=f"sqlite:///{folder}/studies.db")
    assert [(t.params, t.value) for t in study.trials] == [(t["params"], t["score"]) for t in trials]
    sample = json.loads((HERE.parent / "samples/tuning-v1.json").read_text())
    assert result.keys() == sample.keys()
    assert all(result[rows][0].keys() == sample[rows][0].keys() for rows in ("winners", "trials"))

    assert len({job.seed for job in jobs}) == len(jobs) == 11 + 3 * 2
    assert min(job.seed for job in jobs) > MAX_SEEDS
    assert final_score("expert", jobs[0].task).ci95 != final_score("expert", small(deals=10)).ci95
    with pytest.warns(UserWarning, match="those of `tune`"):
        plan_jobs("baselines", None, {"seeds": [jobs[-1].seed]})
    monkeypatch.setattr(tasks, "TASKS", {"rummy-greedy-v0": small()})
    assert compare(folder / "tuned.yaml", overrides={"seeds": 1}).runs[0]["score"] > 0
    assert jobs[-1].settings == winner["settings"]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="it needs SIGKILL")
def test_killed_and_resumed_it_finds_the_same_and_repeats_no_run(jobs):
    whole = tune("t.yaml", "whole", workers=3)
    script = f"import sys; sys.path.append({str(HERE)!r})\n{KILLED}"
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    done = {path.parent for path in Path("killed").rglob("result.json")}
    jobs.clear()
    resumed = tune("t.yaml", "killed")
    assert resumed.winners == whole.winners
    assert [row["params"] for row in resumed.trials] == [row["params"] for row in whole.trials]
    assert done
    assert not done & {Path("killed", job.folder_name) for job in jobs}


def test_a_study_takes_more_trials_but_no_other_terms(own_module, refusal):
    few = {"trials": 2, "final_seeds": 0}
    first = tune("t.yaml", "t", overrides=few)
    changes = {"algorithms.mine.space.skill.high=2": "space", "steps=99": "steps", "seeds=2": "seeds"}
    for change, part in changes.items():
        assert f"differs from the config in its {part}" in refusal(
            "tune", "t.yaml", "--out=t", "--set", change
        )
    assert tune("t.yaml", "t", overrides=few | {"trials": 4}).trials[:2] == first.trials

    Path("t/studies.db").write_text("not a database, but long enough to be taken for one. " * 9)
    assert "studies.db: file is not a database" in refusal("tune", "t.yaml", "--out=t")
    Path("t/studies.db").unlink()
    assert tune("t.yaml", "t", overrides=few) == first
    own_module(LEARNER.replace("0.5", "0.25"))
    del sys.modules["mine"]
    shutil.rmtree("__pycache__", ignore_errors=True)
    assert "in its learner's code" in refusal("tune", "t.yaml", "--out=t")


def test_finished_runs_bind_the_terms_though_the_study_has_no_trial(refusal):
    tune("t.yaml", "t", overrides={"trials": 2, "final_seeds": 0})
    Path("t/studies.db").unlink()
    for key in ("steps", "deals"):
        assert f"in its {key}" in refusal("tune", "t.yaml", "--out=t", "--set", f"{key}=99")


def test_a_live_learner_may_not_take_the_name_of_one_of_ours():
    dqn = {"learner": lambda trial, rollout: "greedy", "space": {"rollout": [1, 2]}}
    with pytest.raises(InputError, match="dqn: in tuned"):
        tune({"task": "gin-small-v0", "algorithms": {"dqn": dqn}})


def test_a_live_learner_is_tuned_over_several_tasks_on_normalised_scores():
    config = {"task": ["gin-small-v0", "rummy-four-small-v0"], "deals": 10, "trials": 4, "final_seeds": 0}
    config["algorithms"] = {"a": {"space": {"bot": ["random-v0", "expert-v0"]}}}
    result = tune(config, "t?%20", learners=(learners := {"a": lambda trial, bot: bot}))
    assert {(row["params"]["bot"], row["score"]) for row in result.trials} == {
        ("random-v0", 0),
        ("expert-v0", 1),
    }
    assert Path("t?%20/studies.db").exists()
    jobs = plan_jobs(result.config, None, {})
    assert jobs == plan_jobs("t?%20/tuned.yaml", learners, {})
    assert (len(jobs), jobs[0].settings) == (10, {"bot": "expert-v0"})


def test_tasks_that_cannot_be_normalised_are_refused_before_any_run(monkeypatch, jobs, refusal):
    monkeypatch.setattr(suites, "ANCHORS", suites.ANCHORS[::-1])
    assert "cannot be normalised" in refusal("tune", "t.yaml", "--set", "task=small-v0", "--set", "deals=7")
    assert not jobs


def test_another_config_in_the_folder_loses_no_winner():
    few = {"trials": 2, "final_seeds": 0}
    other = {"algorithms": {"other": {"learner": "mine:learn", "space": {"skill": [0, 1]}}}}
    for overrides in (few, few, few | other):
        tune("t.yaml", "t", overrides=overrides)
    kept = {path.name: [*yaml.safe_load(path.read_text())["algorithms"]] for path in Path("t").glob("*.yaml")}
    assert kept == {"tuned.yaml": ["other"], "tuned-1.yaml": ["mine"]}


def test_if_every_trial_fails_there_is_no_config(rummy):
    words = ["--set", "algorithms.mine.space={depth: [3]}", "--set", "trials=2", "--out", "t"]
    status, output, errors = rummy("tune", "t.yaml", *words)
    assert (status, len(errors), "0 of 2 trials finished" in output) == (2, 2, True)
    assert not Path("t/tuned.yaml").exists()


def test_values_that_fail_only_together_lose_only_their_trials(monkeypatch):
    monkeypatch.setattr(dmc, "learn", lambda trial, **settings: "greedy")
    space = {"tables": [2, 40], "rollout": [2, 40]}
    config = {"task": "rummy-four-small-v0", "steps": 80, "deals": 2, "trials": 8, "final_seeds": 0}
    for row in (trials := tune(config | {"algorithms": {"dmc": {"space": space}}}, "t").trials):
        assert ("more than the task's budget" in (row["cause"] or "")) == (
            set(row["params"].values()) == {40}
        )
    assert {row["score"] is None for row in trials} == {True, False}


def test_the_baselines_were_tuned_on_equal_terms_and_lie_in_their_spaces():
    searches = {search.name: search for search in plan_searches("baselines", None, {})}
    tuned = yaml.safe_load((HERE.parents[1] / "configs/comparisons/baselines.yaml").read_text())["algorithms"]
    assert {len(search.space.distributions) for search in searches.values()} == {7}
    assert tuned.keys() == searches.keys()
    for name, search in searches.items():
        optuna.trial.create_trial(
            value=0, params=tuned[name]["settings"], distributions=search.space.distributions
        )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("algorithms.ppo.space.entrpy=[1]", "Did you mean 'entropy'?"),
        ("algorithms.ppo.space.entropy={low: 2, high: 1}", "space.entropy: the range from 2 to 1 is empty"),
        ("algorithms.ppo.space.entropy=[]", "the list of choices is empty"),
        ("algorithms.ppo.space.entropy=0.1", "expected a list of choices"),
        ("algorithms.ppo.space.entropy={low: 0, high: 1, log: true}", "must lie above 0"),
        ("algorithms.ppo.space.entropy={low: 0, hihg: 1}", "Did you mean 'high'?"),
        ("algorithms.ppo.space.entropy=[.nan]", "entropy"),
        ("algorithms.ppo.space.gamma={low: 0, high: 2}", "ppo: gamma"),
        ("algorithms.ppo.space.epochs={low: 1, high: 2.5}", "ppo: epochs"),
        ("algorithms.ppo.settings.epochs=1", "both in its settings and in its space"),
        ("algorithms.ppo.space={}", "at least 1 item"),
        ("algorithms=[ppo]", "space: this key is required"),
        ("algorithms={a: {learner: 'mine:learn', space: {skil: [1]}}}", "unexpected keyword argument 'skil'"),
        ("trials=0", "trials"),
        ("steps=100", "more than the task's budget"),
        ("version=2", "newer"),
    ],
)
def test_a_mistake_gets_one_line_before_any_run(change, cause, refusal):
    assert cause in refusal("tune", "baselines", "--set", change)
    assert not Path("runs").exists()


def test_a_tuning_and_a_comparison_keep_out_of_each_others_folders():
    tune("t.yaml", "t", overrides={"trials": 1})
    with pytest.raises(InputError, match="t is not empty"):
        compare("baselines", "t")
    with pytest.raises(InputError, match="is not empty"):
        tune("t.yaml", ".")


def test_a_missing_optuna_names_the_extra(monkeypatch, refusal):
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert "the extra `tune`" in refusal("tune", "baselines")
