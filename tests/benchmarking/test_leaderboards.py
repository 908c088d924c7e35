"""`rummy leaderboard`, and tasks of the user's own."""

import csv
import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from rummy_agents import TASKS, evaluate_task, leaderboard
from rummy_agents._benchmarking.contest import entrants, running
from rummy_agents._evaluation.duel import Duel
from rummy_agents._jobs import process
from rummy_agents._support.neighbours import use_imports_from
from rummy_env import GinRules, InputError, ManipulationRules, Rules

SAMPLE = Path(__file__).parents[1] / "samples" / "leaderboard-v1"
SEED = "918273645091827364"
TASK = f"name: final\nrules: {{max_turns: 30}}\nopponents: [greedy-v0, expert-v0]\ndeals: 12\nseed: {SEED}\n"
BOTS = {
    "=alice": "import os, utils\nprint(os.getpid())\npolicy = utils.choose",
    "crash": "import os\ndef policy(observations, masks):\n    os._exit(0)",
    "loop": "def policy(observations, masks):\n    while True:\n        print('*' * 9999)",
}


@pytest.fixture
def started(monkeypatch):
    """The processes that were started."""
    processes, start = [], process.Process.__init__
    monkeypatch.setattr(
        process.Process, "__init__", lambda one, *given: start(one, *given) or processes.append(one._process)
    )
    yield processes
    use_imports_from(None)
    assert not any(psutil.pid_exists(one.pid) for one in processes)


def test_a_class_is_scored_and_scored_again(rummy, started):
    Path("final.yaml").write_text(TASK)
    for name, source in BOTS.items():
        Path(name).mkdir()
        Path(name, "bot.py").write_text(source)
    Path("=alice/utils.py").write_text("def choose(observations, masks): return masks.argmax(axis=1)")
    options = ["--task", "final.yaml", "--out", "out", "--workers", "1", "--move-limit", "1"]
    status, output, _ = rummy("leaderboard", "*/bot.py:policy", *options)
    board = json.loads(Path("out/leaderboard.json").read_text())
    (alice,), (crash, loop) = board["standings"], board["failures"]

    alone = evaluate_task("=alice/bot.py:policy", "final.yaml", rows="alone.csv")
    (folder,) = Path("out/agents").glob("alice*")
    assert (status, alice["score"], alice["low"], alice["high"]) == (2, alone.points_per_hand, *alone.ci95)
    assert (folder / "deals.csv").read_text() == Path("alone.csv").read_text()
    assert [int(log.read_text().split()[0]) for log in sorted(folder.glob("*.log"))] == [
        p.pid for p in started[:2]
    ]

    assert crash["cause"] == "The agent failed. Its process ended with status 0"
    assert crash["sha256"] == hashlib.sha256(Path("crash/bot.py").read_bytes()).hexdigest()
    assert "longer than the move limit of 1 s, and was stopped at " in loop["cause"]
    assert 0 < Path("out", loop["log"]).stat().st_size <= 2**20
    assert all(text in output for text in (f"{alice['score']:+.2f}", crash["cause"], loop["cause"]))
    assert next(csv.DictReader(Path("out/leaderboard.csv").read_text().splitlines()))["agent"].startswith(
        "'="
    )
    assert not any(SEED in file.read_text() for file in Path("out").rglob("*.*"))

    def rescored(**options):
        before = len(started)
        board = leaderboard(["=alice/bot.py:policy"], "final.yaml", "out", workers=1, **options)
        return len(started) - before, board.standings, [row["cause"] for row in board.failures]

    assert rescored(forfeit=True) == (0, [alice], [])
    assert rescored(time_limit=0.001) == (1, [], ["It took longer than the time limit of 0.001 s"])
    with pytest.raises(InputError, match="another task, seed"):
        rescored(seed=1)


def test_a_refusal_names_the_opponent_s_file_that_may_have_changed():
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)
    with pytest.raises(InputError, match=r"before a change to alice.bot\.py:"):
        leaderboard(["greedy"], {"name": "mine", "opponents": ["alice/bot.py:policy", "champion"]}, "out")
    use_imports_from(None)


def test_a_stored_folder_reports_the_same_scores(started):
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)
    stored, agents = (
        json.loads(Path("out/leaderboard.json").read_text()),
        ["greedy-v0", "alice/bot.py:policy"],
    )
    board = leaderboard(agents, "task.yaml", "out", forfeit=True).to_dict()
    for row in (*board["standings"], *stored["standings"]):
        del row["seconds"]
    assert board.pop("rules").items() >= stored.pop("rules").items()
    assert board.pop("standings") == [pytest.approx(row) for row in stored.pop("standings")]
    assert board == stored


def test_a_stored_result_counts_until_a_helper_changes(started, monkeypatch):
    monkeypatch.setattr(entrants, "__version__", "0.2.0")
    for sample in (SAMPLE, SAMPLE.with_name("leaderboard-v2")):
        shutil.copytree(sample, ".", dirs_exist_ok=True)
    agents = ["greedy-v0", "alice/bot.py:policy"]
    stored = leaderboard(agents, "task.yaml", "out", forfeit=True).to_dict()
    assert (stored["standings"][1]["score"], started) == (-65.6, [])
    Path("alice/choice.txt").write_text("argmin")
    changed = leaderboard(agents, "task.yaml", "out", forfeit=True)
    assert (len(started), changed.standings[0]["score"]) == (2, stored["standings"][0]["score"])
    assert (changed.standings[1]["forfeits"], changed.standings[1]["score"]) == (20, -300)
    assert "forfeits" in str(changed)


def test_an_entrant_cannot_replace_its_opponent_and_an_edit_meanwhile_gives_no_score(started):
    Path("cheat").mkdir()
    Path("opp.py").write_text("from skill import policy")
    Path("skill.py").write_text("import rummy_agents\npolicy = rummy_agents.load('expert')")
    Path("cheat/opp.py").write_text("import rummy_agents\npolicy = rummy_agents.load('random')")
    moves = (
        "import os, rummy_agents\nos.chdir(os.path.dirname(__file__))\npolicy = rummy_agents.load('greedy')"
    )
    Path("cheat/bot.py").write_text(moves)
    task = {"name": "t", "opponents": "opp.py:policy", "deals": 10}
    (row,) = leaderboard("cheat/bot.py:policy", task, "out").standings
    assert row["score"] == evaluate_task("greedy", task | {"opponents": "expert"}).points_per_hand

    Path("cheat/bot.py").write_text(f"import os\nos.system('echo >> skill.py')\n{moves}")
    (row,) = leaderboard("cheat/bot.py:policy", task, "out", workers=1).failures
    assert row["cause"].startswith("skill.py changed while")


def test_against_a_live_opponent_no_result_counts():
    row, limits = dict.fromkeys(["agent", *running.FIGURES], 0), process.Limits()
    for opponent, counts in (("greedy", True), (lambda _, masks: masks.argmax(axis=1), False)):
        terms = running.Terms(replace(TASKS["rummy-greedy-v0"], opponents=(opponent,)), 0, False, False)
        assert running._still_counts(row, terms, limits) == counts


def test_an_agent_is_stopped_at_its_share_of_the_memory(started, monkeypatch):
    monkeypatch.setattr(running, "usable_memory", lambda: 10**6)
    board = leaderboard(["greedy"], "rummy-random-v0", workers=2)
    assert (board.standings, len(started)) == ([], 2)
    assert [row["cause"] for row in board.failures] == ["It used more than the memory limit of 0.0005 GB"]


def test_a_live_player_that_cannot_be_sent_is_listed_and_names_stay_text(started):
    def policy(observations, masks, endless=(n for n in range(9))):
        return masks.argmax(axis=1)

    board = leaderboard({"<b>|\x1b": policy}, "rummy-random-v0")
    assert "cannot be sent to another process" in board.failures[0]["cause"]
    assert "<td>&lt;b&gt;|?</td>" in board._repr_html_()
    assert "| \\<b\\>\\|" in (board.path / "leaderboard.md").read_text()


@pytest.mark.parametrize(
    "rules", [Rules(players=3, deals=2), GinRules(target_score=30), ManipulationRules()], ids=repr
)
def test_the_seats_add_up_to_the_whole(rules):
    def played(seat=None):
        return np.array(next(Duel("expert", ["greedy", "expert"], rules, 3).play(20, seat))[1:])

    assert sum(map(played, range(rules.players))) == pytest.approx(played())


def test_a_task_of_ones_own_has_its_own_deals():
    own = {"name": "mine", "opponents": "greedy-v0", "deals": 30}
    as_task = replace(TASKS["rummy-greedy-v0"], name="mine", deals=30)
    results = [
        evaluate_task("expert", task) for task in (own, as_task, own | {"seed": 7}, own | {"name": "b"})
    ]
    assert results[0].ci95 == results[1].ci95
    assert len({result.ci95 for result in results}) == 3
    assert evaluate_task("expert", own | {"name": "\u00e9"}) == evaluate_task(
        "expert", own | {"name": "e\u0301"}
    )


@pytest.mark.parametrize(
    ("words", "task", "cause"),
    [
        ("expert", "name: a\nsed: 3", "Did you mean 'seed'?"),
        ("expert", "deals: 3", "name: this key is required"),
        ("expert", "name: rummy-greedy-v0", "name of a shipped task"),
        ("expert", "name: a\nreward: win", "needs the rules of a match"),
        ("expert", "name: a\ndeals: 2e6", "deals must be from 1 to 1,000,000"),
        ("expert", "name: a\nopponents: gredy", "Did you mean 'greedy'?"),
        ("expert", "name: a\nversion: 2", "upgrade rummy-env"),
        ("class/*/bot.py:policy", "name: a", "No file matches 'class/*/bot.py'"),
        ("expert --time-limit 0", "name: a", "time_limit must be more than 0 seconds"),
        ("expert --move-limit nan", "name: a", "move_limit must be more than 0 seconds"),
        ("expert --workers 0", "name: a", "workers must be from 1"),
        ("expert --out .", "name: a", "is not empty"),
    ],
)
def test_a_mistake_gets_one_line_before_any_work(words, task, cause, refusal):
    Path("task.yaml").write_text(task)
    assert cause in refusal("leaderboard", *words.split(), "--task", "task.yaml")
    assert not Path("runs").exists()
