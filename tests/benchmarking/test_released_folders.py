"""Folders that the releases' own `compare` and `tune` made, when our learners had other defaults."""

import json
import shutil
from pathlib import Path

import pytest
from small_tasks import run_in_process

from rummy_agents import compare, tune
from rummy_agents._benchmarking.comparing import report
from rummy_agents._benchmarking.comparing.plan import plan_jobs

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(autouse=True)
def jobs(monkeypatch):
    monkeypatch.setattr(report, "save_figure", lambda figure, path: None)
    return run_in_process(monkeypatch)


@pytest.mark.parametrize("version", [1, 3])
def test_a_comparison_reports_whole(version, jobs):
    shutil.copytree(SAMPLES / f"comparison-folder-v{version}", "old")
    stored = json.loads(Path("old/out/comparison.json").read_text())
    with pytest.warns(UserWarning, match="keeps the untuned defaults of release 0.1.0 for dmc\\."):
        result = compare("old/config.yaml", "old/out")
    for table in ("runs", "curves"):
        rows = zip(getattr(result, table), stored[table], strict=True)
        assert all(row.items() >= old.items() for row, old in rows)
    assert (len(result.runs), jobs) == (2, [])


def test_a_tuning_reports_whole_and_goes_on_under_its_own_defaults(jobs):
    shutil.copytree(SAMPLES / "tuning-folder-v1", "old")
    stored = json.loads(Path("old/out/tuning.json").read_text())
    result = tune("old/config.yaml", "old/out")
    (winner,), (old_winner,) = result.winners, stored["winners"]
    assert (result.trials, jobs) == (stored["trials"], [])
    assert winner | {"settings": {}} == old_winner | {"settings": {}}

    run = json.loads(next(Path(f"old/out/dmc-trial-{winner['trial']}").glob("*/result.json")).read_text())
    assert plan_jobs("old/out/tuned.yaml", None, {})[0].settings == run["settings"]
    tune("old/config.yaml", "old/out", overrides={"trials": 4, "final_seeds": 0})
    assert [(job.settings["optimizer"], job.settings["gamma"]) for job in jobs] == [("adam", 1)]
