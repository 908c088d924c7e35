"""A comparison's config and its report. The runs are put in place beforehand, so nothing trains."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from rummy_agents import compare
from rummy_agents._benchmarking.comparing import report, runner
from rummy_agents._benchmarking.comparing.aggregating import summarise
from rummy_agents._benchmarking.comparing.outcome import Outcome, Point
from rummy_agents._benchmarking.comparing.plan import plan_jobs
from rummy_env import InputError

SAMPLES = Path(__file__).parents[1] / "samples"
TRICKY = ["=1+1", "<b>x</b> | *y* [z](w) $\\frac$", "../Up", '_a,"b" \N{BLACK HEART SUIT}', "A", "a"]


@pytest.fixture(autouse=True)
def no_runs(monkeypatch):
    monkeypatch.setattr(runner, "_call", lambda *_: pytest.fail("a run was started"))


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch, request):
    """They take most of the time, so only the tests that ask for `pictures` get them."""
    if "pictures" not in request.fixturenames:
        monkeypatch.setattr(report, "save_figure", lambda figure, path: None)


@pytest.fixture
def pictures():
    pass


def finished(scores, task="rummy-greedy-v0"):
    """The config of a comparison whose runs ended with these scores."""
    seeds = len(next(iter(scores.values())))
    config = {"task": task, "seeds": seeds, "algorithms": dict.fromkeys(scores, "dmc")}
    jobs, sample = plan_jobs(config, None, {}), Outcome.load(SAMPLES / "trial-v1.json")
    for job in jobs:
        (folder := Path("c", job.folder_name)).mkdir(parents=True)
        final = Point(steps=100, seconds=2.0, cpu_seconds=1.0, score=float(scores[job.algorithm][job.seed]))
        sample.model_copy(update=job.identity | {"final": final}).save(folder)
    summarise(Path("c"), jobs[0].task, [], []).save()
    return config


def read_csv(name):
    with Path("c", name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_report_ranks_and_compares(pictures):
    result = compare(finished({"low": [1, 2, 3, 4, 5], "high": [4, 6, 7, 8, 10]}), "c")
    high, low = result.algorithms
    assert (high["algorithm"], high["score"], low["score"], low["seeds"]) == ("high", 7, 3, 5)
    assert (high["low"], high["high"]) == pytest.approx((7 - 2.7764, 7 + 2.7764), abs=1e-4)
    assert [(row["algorithm"], row["over"], row["chance"]) for row in result.improvements] == [
        ("high", "low", pytest.approx(23.5 / 25))
    ]
    assert [float(row["score"]) for row in read_csv("runs.csv")] == [1, 4, 2, 6, 3, 7, 4, 8, 5, 10]
    assert len(read_csv("curves.csv")) == 100
    assert "| high | 5 | +7.00 |" in Path("c/report.md").read_text()
    assert Path("c/report.png").read_bytes().startswith(b"\x89PNG")
    saved, sample = (
        json.loads(p.read_text()) for p in (Path("c/comparison.json"), SAMPLES / "comparison-v2.json")
    )
    assert saved == result.to_dict()
    assert saved.keys() >= sample.keys()
    for table in ("algorithms", "improvements", "runs", "curves"):
        assert saved[table][0].keys() == read_csv(f"{table}.csv")[0].keys() >= sample[table][0].keys()


def test_one_seed_claims_no_interval(pictures):
    result = compare(finished({"only": [0.5]}, "rummy-match-v0"), "c")
    assert result.algorithms[0]["low"] is None
    assert "share of matches won" in str(result)


def test_a_report_leaves_no_table_of_an_earlier_one():
    config = finished({"a": [1], "b": [2]})
    compare(config, "c")
    assert Path("c/improvements.tex").exists()
    compare(config | {"algorithms": {"a": "dmc"}}, "c")
    assert ([path.name for path in Path("c").glob("*.tex")], read_csv("improvements.csv")) == (
        ["algorithms.tex"],
        [],
    )


def test_a_share_stays_from_0_to_1():
    result = compare(finished({"a": [0, 0, 0.002, 0, 0.03], "b": [1, 1, 0.9, 1, 1]}, "rummy-match-v0"), "c")
    assert all(0 <= row["low"] < row["score"] < row["high"] <= 1 for row in result.algorithms)


def test_names_stay_text(pictures):
    result = compare(finished({name: [-place] for place, name in enumerate(TRICKY)}), "c")
    assert [row["algorithm"] for row in read_csv("algorithms.csv")] == ["'=1+1", *TRICKY[1:]]
    tokens = MarkdownIt().enable("table").parse(Path("c/report.md").read_text("utf-8"))
    cells = [token.children for token in tokens if token.type == "inline" and len(token.children) == 1]
    assert {cell[0].content for cell in cells if cell[0].type == "text"} >= set(TRICKY)
    assert len({path.name.lower() for path in Path("c").glob("*-seed-0")}) == len(TRICKY)
    assert [path.name for path in Path().iterdir()] == ["c"]
    assert "<td>&lt;b&gt;x&lt;/b&gt; |" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"algorithms.a.settings.epochs": 9}, "differs from the config in its settings"),
        ({"algorithms.a.learner": "dqn"}, "differs from the config in its learner"),
        ({"task": "gin-greedy-v0"}, "holds a comparison on rummy-greedy-v0"),
    ],
)
def test_results_of_another_config_are_neither_used_nor_lost(change, cause):
    config = finished({"a": [1]})
    with pytest.raises(InputError, match=cause):
        compare(config, "c", overrides=change)
    assert compare(config, "c").runs[0]["score"] == 1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:50], "cut short"),
        (lambda text: text.replace('"version": 2', '"version": 3', 1), "newer"),
        (lambda text: text.replace('"score": 1.0\n', '"score": NaN\n'), "finite"),
    ],
)
def test_a_damaged_result_is_named(damage, cause):
    config, path = finished({"a": [1]}), Path("c/a-seed-0/result.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=f"result.json.*{cause}"):
        compare(config, "c")


def test_a_config_saved_on_windows_reads_the_same():
    text = (
        "task: gin-greedy-v0\nalgorithms:\n  ppo:\n  fast: {learner: dqn, settings: {learning_rate: 3e-4}}\n"
    )
    Path("plain.yaml").write_text(text)
    Path("windows.yaml").write_text(text, "utf-8-sig", newline="\r\n")
    jobs = plan_jobs("windows.yaml", None, {})
    assert jobs == plan_jobs("plain.yaml", None, {})
    assert (len(jobs), jobs[1].settings["learning_rate"]) == (10, 3e-4)


def test_a_setting_changes_one_algorithm_though_two_share_an_alias():
    shared = "algorithms: {a: {learner: DMC, settings: &s {epochs: 3}}, b: {learner: dmc, settings: *s}}"
    Path("c.yaml").write_text(f"Task: Rummy_Greedy_v0\nseeds: 1\n{shared}")
    jobs = plan_jobs("c.yaml", None, {"algorithms.b.settings.epochs": 7})
    assert [(job.learner, job.settings["epochs"]) for job in jobs] == [("dmc", 3), ("dmc", 7)]


@pytest.mark.parametrize(("version", "encoding"), [(1, "plain"), (2, "ranked")])
def test_a_stored_run_of_each_version_resumes_and_states_its_encoding(version, encoding):
    config = finished({"a": [1]}) | {"algorithms": {"a": lambda trial: "greedy"}}
    document = json.loads((SAMPLES / f"trial-v{version}.json").read_text())
    (job,) = plan_jobs(config, None, {})
    Path("c/a-seed-0/result.json").write_text(json.dumps(document | job.identity))
    result = compare(config, "c")
    assert (result.runs[0]["score"], result.runs[0]["encoding"]) == (document["final"]["score"], encoding)
    assert f"| {encoding} |" in Path("c/report.md").read_text()
    shutil.copy(SAMPLES / "learner-v1.json", "c/a-seed-0/learner.json")
    with pytest.raises(InputError, match="differs from the config in its learner's values"):
        compare(config, "c")


def test_the_default_network_is_one_that_the_game_has():
    config = {"task": ["gin-small-v0", "manipulation-greedy-v0"], "seeds": 1, "algorithms": ["dqn"]}
    assert [job.settings["network"]["kind"] for job in plan_jobs(config, None, {})] == ["cards", "ranked"]


def test_added_learners_join_whatever_the_config_or_the_command_names():
    jobs = plan_jobs(
        "baselines", ["dmc"], {"algorithms": ["ppo"], "seeds": [4], "algorithms.dmc.settings.epochs": 1}
    )
    assert [job.folder_name for job in jobs] == ["ppo-seed-4", "dmc-seed-4"]
    assert jobs[1].settings["epochs"] == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("baseline", "Did you mean 'baselines'?"),
        ("baselines --set task=gin-greedy", "Did you mean 'gin-greedy-v0'?"),
        ("baselines --set steps=5", "Unknown key 'steps'"),
        ("baselines --set seeds=0", "seeds must be from 1 to 1,000"),
        ("baselines --set seeds=1e9", "seeds must be from 1 to 1,000"),
        ("baselines --set seeds=[1,1]", "a seed is listed twice"),
        ("baselines --set seeds=[-1]", "seeds.0"),
        ("baselines --set version=2", "newer"),
        ("baselines --set algorithms=[]", "at least 1 item"),
        ("baselines --set algorithms=7", "expected a list of learners"),
        ('baselines --set algorithms=["a\\nb"]', "printable"),
        ("baselines --set algorithms.dqn.settings.bufer=9", "Did you mean 'buffer'?"),
        ("baselines --set algorithms.dqn.settings.gamma=2", "dqn: gamma"),
        ("baselines --set algorithms.dqn.settings.tables=1e6", "more than the task's budget"),
        ("baselines --add dnq", "Did you mean 'dqn'?"),
        ("baselines --add ppo", "has an algorithm 'ppo' already"),
        ("baselines --add nowhere:learn", "Cannot import nowhere"),
        ("baselines --add math:pi", "A learner is a function"),
        ("baselines --add math:pow", "cannot be called as learner(trial, **settings)"),
        ("baselines --set task=[]", "the list of tasks is empty"),
        ("baselines --set task=[small-v0,gin-small-v0]", "a task is listed twice"),
        ("baselines --set task=small", "Did you mean 'small-v0'?"),
        ("baselines --address auto", "A Ray address is HOST:PORT"),
        ("baselines --address ray://127.0.0.1:10001", "A Ray address is HOST:PORT"),
        ("baselines --workers 0", "workers must be from 1"),
        ("baselines --out used", "used is not empty"),
        ("baselines --out used/notes", "is a file"),
    ],
)
def test_a_mistake_gets_one_line_before_any_run(words, cause, refusal):
    Path("used").mkdir()
    Path("used/notes").touch()
    assert cause in refusal("compare", *words.split())
    assert not Path("runs").exists()
