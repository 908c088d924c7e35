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
from rummy_agents._benchmarking.contest import entrants, supervising
from rummy_agents._benchmarking.contest.seat import _FilesRead
from rummy_agents._evaluation.duel import Duel
from rummy_agents._support.neighbours import put_in_force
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
    processes, start = [], supervising.start
    monkeypatch.setattr(supervising, "start", lambda *given: processes.append(start(*given)) or processes[-1])
    yield processes
    put_in_force(None)
    assert not any(psutil.pid_exists(process.pid) for process in processes)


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

    assert crash["cause"] == "Its process ended with status 0"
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
    assert rescored(time_limit=0.001) == (1, [], ["It took longer than the time limit of 0.001 s for a seat"])
    with pytest.raises(InputError, match="another task, seed"):
        rescored(seed=1)


def test_a_stored_folder_resumes_until_a_helper_changes(started, monkeypatch):
    monkeypatch.setattr(entrants, "__version__", "0.1.0")
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)
    stored, agents = (
        json.loads(Path("out/leaderboard.json").read_text()),
        ["greedy-v0", "alice/bot.py:policy"],
    )
    assert (leaderboard(agents, "task.yaml", "out", forfeit=True).to_dict(), started) == (stored, [])
    Path("alice/choice.txt").write_text("argmin")
    changed = leaderboard(agents, "task.yaml", "out", forfeit=True)
    assert (len(started), changed.standings[0]) == (2, stored["standings"][0])
    assert (changed.standings[1]["forfeits"], changed.standings[1]["score"]) == (20, -300)
    assert "forfeits" in str(changed)


def test_an_agent_is_stopped_at_its_share_of_the_memory(started, monkeypatch):
    monkeypatch.setattr(supervising, "usable_memory", lambda: 10**6)
    board = leaderboard(["greedy"], "rummy-random-v0", workers=2)
    assert (board.standings, len(started)) == ([], 2)
    assert [row["cause"][:42] for row in board.failures] == ["It used more than its share of the memory,"]


def test_a_live_player_that_cannot_be_sent_is_listed_and_names_stay_text(started):
    def policy(observations, masks, endless=(n for n in range(9))):
        return masks.argmax(axis=1)

    board = leaderboard({"<b>|\x1b": policy}, "rummy-random-v0")
    assert "cannot be sent to another process" in board.failures[0]["cause"]
    assert "<td>&lt;b&gt;|\\x1b</td>" in board._repr_html_()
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
        ("expert", "name: rummy-greedy-v0", "is one of ours"),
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


def test_weights_that_compiled_code_opens_count_among_an_agent_s_files():
    Path("alice").mkdir()
    Path("alice/w.safetensors").write_bytes(b"weights")
    hashes = _FilesRead([Path.cwd(), Path("alice").absolute()]).hashes()
    assert hashes == {str(Path("alice/w.safetensors")): hashlib.sha256(b"weights").hexdigest()}
