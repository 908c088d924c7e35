"""The shipped runs of the self-play baselines, and the figures that the docs give for them."""

from pathlib import Path

import pytest

from rummy_agents import compare
from rummy_agents._benchmarking.comparing import pictures, report
from rummy_agents._benchmarking.comparing.plan import plan_jobs
from rummy_agents._benchmarking.comparing.reference import reference_runs
from rummy_agents._benchmarking.suites import SUITES

PAGE = Path(__file__).parents[2] / "docs/results/self-play.md"


@pytest.fixture(autouse=True)
def no_saved_picture(monkeypatch):
    monkeypatch.setattr(report, "save_figure", lambda figure, path: None)


def shipped(task):
    return compare("self-play-baselines", "c", overrides={"task": task}, reference=True)


@pytest.mark.parametrize("task", SUITES["self-play-v0"])
def test_the_reference_runs_had_the_defaults_and_the_budget(task):
    planned = plan_jobs("self-play-baselines", None, {"task": task})
    planned.sort(key=lambda job: (job.seed, job.algorithm))
    for run, job in zip(reference_runs(task), planned, strict=True):
        assert {key: getattr(run, key) for key in job.identity} == job.identity
        assert 0.98 * job.task.steps <= run.final.steps <= job.task.steps
        if exploiter := job.task.exploiter:
            assert run.evaluation["attacker"] == "{} after {:,} steps".format(*exploiter)


@pytest.mark.parametrize("task", SUITES["self-play-v0"])
def test_the_docs_give_the_figures_of_the_reference_runs(task):
    lines = PAGE.read_text("utf-8").replace("\N{MINUS SIGN}", "-").splitlines()
    form = ".3f" if task == "rummy-tiny-v0" else ".1f"
    for row in shipped(task).algorithms:
        cell = "| {} ({} to {}) |".format(*(format(row[key], form) for key in ("score", "low", "high")))
        assert any(line.startswith(f"| `{row['algorithm']}`") and cell in line for line in lines), cell


def test_on_a_logarithmic_scale_the_mean_of_one_seed_lies_on_its_line():
    axes = pictures.draw_task(shipped("rummy-tiny-v0"), ["ppo", "mmd", "nfsp", "psro"]).axes[0]
    points = [{"seed": 0, "steps": 0, "score": 1.0}, {"seed": 0, "steps": 2, "score": 0.01}]
    steps, mean = pictures._draw_curves(axes, points, "steps", "black").get_data()
    assert (axes.get_yscale(), mean[steps == 1]) == ("log", pytest.approx([0.1]))


def test_the_curves_by_time_are_drawn_on_the_scale_of_those_by_steps():
    by_steps, by_time, _ = pictures.draw_task(shipped("rummy-tiny-v0"), ["ppo", "mmd", "nfsp", "psro"]).axes
    heights = [axes.transData.transform([(1, 0.2), (1, 1)])[:, 1] for axes in (by_steps, by_time)]
    assert heights[1] == pytest.approx(heights[0])
