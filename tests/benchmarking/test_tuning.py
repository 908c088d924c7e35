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
from rummy_agents._benchmarking.comparing.runner import Failure
from rummy_agents._benchmarking.learners import dmc
from rummy_agents._benchmarking.scores import final_score
from rummy_agents._benchmarking.tuning import searching
from rummy_agents._benchmarking.tuning.plan import plan_searches
from rummy_agents._benchmarking.tuning.sampling import Sampler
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
import os, optuna, pytest, small_tasks
from rummy_agents import tune
small_tasks.run_in_process(pytest.MonkeyPatch())
add = optuna.Study.add_trial
def add_or_die(study, trial):
    os.kill(os.getpid(), 9) if study.study_name == "mine" and len(study.trials) == 10 else add(study, trial)
optuna.Study.add_trial = add_or_die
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
    with pytest.warns(UserWarning, match="kept for `tune`"):
        plan_jobs("baselines", None, {"seeds": [jobs[-1].seed]})
    monkeypatch.setattr(tasks, "TASKS", {"rummy-greedy-v0": small()})
    assert compare(folder / "tuned.yaml", overrides={"seeds": 1}).runs[0]["score"] > 0
    assert jobs[-1].settings == winner["settings"]


def kill_it():
    script = f"import sys; sys.path.append({str(HERE)!r})\n{KILLED}"
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL


def interrupt_it():
    def add_or_stop(study, trial):
        if study.study_name == "mine" and len(study.trials) == 10:
            raise KeyboardInterrupt
        add(study, trial)

    add = optuna.Study.add_trial
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt, match="the same command"):
        patch.setattr(optuna.Study, "add_trial", add_or_stop)
        tune("t.yaml", "killed")


needs_sigkill = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="it needs SIGKILL")


@pytest.mark.parametrize(
    "stop", [interrupt_it, pytest.param(kill_it, marks=[pytest.mark.long, needs_sigkill])]
)
def test_stopped_and_resumed_it_finds_the_same_and_repeats_no_run(stop, jobs):
    whole = tune("t.yaml", "whole", workers=3)
    stop()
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
    assert "mine.py changed since" in refusal("tune", "t.yaml", "--out=t")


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
    assert [*Path().rglob("studies.db")] == [Path("t?%20/studies.db")]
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


def test_if_every_trial_fails_there_is_no_config_not_even_an_earlier_one(rummy):
    tune("t.yaml", "t", overrides={"trials": 2, "final_seeds": 0})
    words = [
        "--set",
        "algorithms={b: {learner: 'mine:learn', space: {depth: [3]}}}",
        "--set=trials=2",
        "--out=t",
    ]
    status, output, errors = rummy("tune", "t.yaml", *words)
    assert (status, len(errors), "0 of 2 trials finished" in output) == (2, 2, True)
    assert [path.name for path in Path("t").glob("*.yaml")] == ["tuned-1.yaml"]


def test_values_that_fail_only_together_lose_only_their_trials(monkeypatch):
    monkeypatch.setattr(dmc, "learn", lambda trial, **settings: "greedy")
    space = {"tables": [2, 40], "rollout": [2, 40]}
    config = {"task": "rummy-four-small-v0", "steps": 80, "deals": 2, "trials": 8, "final_seeds": 0}
    for row in (trials := tune(config | {"algorithms": {"dmc": {"space": space}}}, "t").trials):
        assert ("more than the task's budget" in (row["cause"] or "")) == (
            set(row["params"].values()) == {40}
        )
    assert {row["score"] is None for row in trials} == {True, False}


def drawn(space, score, trials):
    """A search whose trials score `score(params)`, or fail where that is None. Nothing is run."""
    config = {"task": "gin-small-v0", "algorithms": {"a": {"learner": lambda trial, **_: 0, "space": space}}}
    space, ended = plan_searches(config, None, {})[0].space, []
    while len(ended) < trials:
        sampler = Sampler(space, list(ended))
        for _ in range(4):
            sampler.take(params := sampler.draw([]))
            value, states = score(params), optuna.trial.TrialState
            state = states.FAIL if value is None else states.COMPLETE
            ended.append(
                optuna.trial.create_trial(
                    state=state, value=value, params=params, distributions=space.distributions
                )
            )
    return [trial.params for trial in ended]


@pytest.mark.parametrize(
    "more", [{}, {"x": [0, 1, 2, 3], "y": [0, 1, 2]}, {"x": {"low": 0.0, "high": 1.0}}], ids=str
)
def test_a_search_turns_away_from_a_choice_that_fails(more):
    later = []
    for bad in "ab":
        trials = drawn(
            {"kind": [*"abc"]} | more, lambda p, bad=bad: None if p["kind"] == bad else p.get("x", 0), 20
        )
        later += [params["kind"] == bad for params in trials[8:]]
    assert sum(later) < len(later) / 5


def test_no_settings_come_twice_while_others_are_left():
    trials = drawn({"a": [0, 1, 2], "b": {"low": 1, "high": 4}}, lambda params: params["a"] + params["b"], 16)
    assert len({str(params) for params in trials[:12]}) == 12


@pytest.mark.parametrize(
    ("low", "high", "digits"), [(0.999, 0.9999, 6), (0.9, 1.0, 3), (1e-4, 1e-2, 3), (-5000.0, -4999.5, 7)]
)
def test_rounding_leaves_a_narrow_range_its_inside(low, high, digits):
    values = [params["x"] for params in drawn({"x": {"low": low, "high": high}}, lambda params: 0, 8)]
    assert sum(low < value < high for value in set(values)) == 8
    assert values == [float(f"{value:.{digits}g}") for value in values]


def test_a_search_starts_from_known_settings_and_takes_more_of_them_later():
    known = {"skill": 0.123456, "layers": [8, 8], "depth": 2}
    changes = {"trials": 2, "final_seeds": 0, "algorithms.mine.start": known}
    assert tune("t.yaml", "t", overrides=changes).trials[0]["params"] == known | {"layers": "[8, 8]"}
    changes |= {"trials": 4, "algorithms.mine.start": [known, {"skill": 1}]}
    skills = [row["params"]["skill"] for row in tune("t.yaml", "t", overrides=changes).trials]
    assert (skills.count(0.123456), skills[2]) == (1, 1)


def test_a_failed_trial_is_tried_again_by_the_next_command(jobs):
    def learn(trial, file):
        return Path(file).read_text()

    config = {"task": "gin-small-v0", "deals": 5, "trials": 2, "final_seeds": 0}
    config["algorithms"] = {"a": {"learner": learn, "space": {"file": ["weak", "strong"]}}}
    Path("weak").write_text("random")
    assert tune(config, "t").winners[0]["settings"] == {"file": "weak"}
    Path("strong").write_text("expert")
    jobs.clear()
    result = tune(config, "t")
    assert [job.settings for job in jobs] == [result.winners[0]["settings"]] == [{"file": "strong"}]
    study = optuna.load_study(study_name="a", storage="sqlite:///t/studies.db")
    assert [(t.value, None) for t in study.trials] == [(row["score"], row["cause"]) for row in result.trials]


def test_while_nothing_has_worked_the_config_may_be_mended():
    few = {"trials": 2, "final_seeds": 0}
    assert not tune("t.yaml", "t", overrides=few | {"algorithms.mine.space.depth": [3]}).winners
    trials = tune("t.yaml", "t", overrides=few | {"algorithms.mine.space.depth": [1]}).trials
    assert [row["cause"] for row in trials] == [None, None]


def test_a_run_that_was_stopped_from_outside_is_no_failure(monkeypatch):
    def stop_the_first(jobs, *others):
        if jobs and not stopped:
            stopped.append(jobs[0])
            yield jobs[0], Failure("It got SIGTERM", stopped=True)
            jobs = jobs[1:]
        yield from run_the_rest(jobs, *others)

    stopped, run_the_rest = [], searching.run_the_rest
    monkeypatch.setattr(searching, "run_the_rest", stop_the_first)
    trials = tune(
        "t.yaml", "t", overrides={"trials": 2, "final_seeds": 0, "algorithms.mine.space.depth": [1]}
    ).trials
    assert (len(stopped), [row["cause"] for row in trials]) == (1, [None, None])


def test_finished_runs_keep_their_values_under_an_optuna_that_draws_others(monkeypatch, jobs):
    monkeypatch.setattr(dmc, "learn", lambda trial, **settings: "greedy")
    space = {
        "network": [{"kind": "MLP"}, {"card_width": 8}],
        "Gamma": {"low": 0, "high": 1},
        "reward_scale": [1, 2],
    }
    config = {"task": "gin-small-v0", "deals": 2, "trials": 3, "final_seeds": 0}
    first = tune(config := config | {"algorithms": {"dmc": {"space": space}}}, "t")
    Path("t/studies.db").unlink()  # As in mid-batch, the study has none of these trials.
    sampler = optuna.samplers.TPESampler
    monkeypatch.setattr(
        optuna.samplers, "TPESampler", lambda seed=0, **options: sampler(seed=seed + 9, **options)
    )
    assert (tune(config, "t"), len(jobs)) == (first, 3)


def test_the_baselines_were_tuned_on_equal_terms_and_lie_in_their_spaces():
    searches = {search.name: search for search in plan_searches("baselines", None, {})}
    tuned = {job.algorithm: job.settings for job in plan_jobs("baselines", None, {})}
    assert {len(search.space.distributions) for search in searches.values()} == {7}
    assert tuned.keys() == searches.keys()
    for name, search in searches.items():
        params = {key: tuned[name][key] for key in search.space.distributions}
        optuna.trial.create_trial(value=0, params=params, distributions=search.space.distributions)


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
        ("algorithms.ppo.settings.epochs=1", "fixed in settings and searched in space"),
        ("algorithms.ppo.space={}", "at least 1 item"),
        ("algorithms=[ppo]", "space: this key is required"),
        ("algorithms={a: {learner: 'mine:learn', space: {skil: [1]}}}", "unexpected keyword argument 'skil'"),
        ("algorithms.ppo.start={entrpy: 0.1}", "Did you mean 'entropy'?"),
        ("algorithms.ppo.start={entropy: 5}", "ppo: start: entropy: 5 lies outside its space"),
        ("algorithms.ppo.start=[{epochs: 3}]", "epochs: 3 lies outside its space"),
        ("algorithms.dqn.start={n_steps: 2.5}", "n_steps: 2.5 lies outside its space"),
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
    Path("tuning.json").write_text("{}")
    with pytest.raises(InputError, match="its format is not"):
        tune("t.yaml", ".")


def test_a_missing_optuna_names_the_extra(monkeypatch, refusal):
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert "the extra `tune`" in refusal("tune", "baselines")
