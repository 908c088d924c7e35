"""The benchmarks' figures follow from their measurements, and the page shows those that are stored."""

import json

import pytest

from benchmarks.speed import costs, report, timing
from benchmarks.speed.rows import RATIOS, SUBJECTS


def results_with(**measured):
    empty = {"machine": "a machine", "versions": {}, "rows": [], "turns": {}, "memory": {}, "starts": {}}
    return {**empty, "clock": "wall", **measured}


def eval_results(ours, cpu=1):
    def turns(works):
        return [{"work": work, "wall": 1, "cpu": cpu} for work in works]

    return results_with(rows=["eval"], turns={"eval": turns(ours), "openspiel bots": turns([100, 200, 100])})


@pytest.mark.parametrize(("ours", "measured"), [((5000, 2000, 9000), "50"), ((4990, 9000, 9000), "49.9")])
def test_a_ratio_is_the_median_of_its_rounds(ours, measured):
    line = next(line for line in report.figures(eval_results(ours)).splitlines() if "rummy eval" in line)
    assert f"| {measured} {report.TIMES} OpenSpiel's bot |" in line


def test_memory_is_the_most_at_any_size_and_a_start_is_the_median():
    starts = {"x": {"warm": [{"wall": 1}, {"wall": 1.6}, {"wall": 9}], "cold": [{"wall": 19}]}}
    text = report.figures(results_with(memory={"a": [900, 990]}, starts=starts))
    assert [line.split(" | ")[1] for line in text.splitlines()[-3:]] == ["990 bytes a table", "1.6 s", "19 s"]


def test_a_start_beside_another_checkout_imports_that_checkout(tmp_path, monkeypatch):
    (tmp_path / "rummy_env.py").write_text("while __import__('time').process_time() < 0.3: pass")
    script = "import importlib.util as u, sys; print('compiling', file=sys.stderr)\n"
    script += "if u.find_spec('rummy_env').origin.endswith('rummy_env.py'): import rummy_env"
    monkeypatch.setattr(costs, "FIRST_STEPS", {"x": script})
    starts = costs.cold_starts(tmp_path)
    assert starts["x"][1]["cpu"] >= 0.3
    starts = {"x": [{"wall": 9}, {"wall": 20}]}
    text = report.figures(results_with(**{"other": "abc", "other starts": starts}))
    assert f"| 0.45 {report.TIMES} the wait of the other checkout | 9 s against 20 s |" in text


def test_a_busy_machine_is_named():
    assert "busy" in report.figures(eval_results((1, 1, 1), cpu=0.5))
    assert "busy" not in report.figures(eval_results((1, 1, 1)))


def test_every_subject_is_in_a_row():
    assert {name for ratio in RATIOS for name in (ratio.subject, ratio.against)} == set(SUBJECTS)


def test_workers_take_a_turn_in_each_round(monkeypatch):
    monkeypatch.setattr(timing, "SECONDS_A_TURN", 0.01)
    turns = timing.take_turns(["openspiel", "rlcard"], rounds=2)
    assert [[turn["work"] > 0 for turn in rounds] for rounds in turns.values()] == [[True, True]] * 2


def test_the_page_shows_the_stored_results():
    page = (timing.ROOT / "docs" / "performance.md").read_text("utf-8")
    results = json.loads((timing.ROOT / "benchmarks" / "results.json").read_text("utf-8"))
    assert report.page_with(page, results) == page
