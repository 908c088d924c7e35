"""Many games at once on threads, and evaluations that are stopped and go on."""

import json
import shutil
import sys
import threading
from pathlib import Path
from typing import ClassVar

import pytest

from rummy_agents import evaluate, evaluate_task, load
from rummy_env import InputError, PlayerError, Rules

SAMPLES = Path(__file__).parents[1] / "samples"
SHORT = Rules(max_turns=30)


class Slow:
    """Deterministic, with no memory. It fails with `error` once it has answered `limit` times."""

    has_memory = False

    def __init__(self, limit=None, error=ConnectionError):
        self.limit, self.error, self.choices = limit, error, []

    def act(self, game):
        if self.limit is not None and len(self.choices) >= self.limit:
            raise self.error
        self.choices.append(len(game.legal_actions()))
        return game.legal_actions()[game.phase == "draw" and game.turn % 3 == 0]


@pytest.mark.parametrize(
    ("opponent", "rules", "sample"),
    [
        ({"random": 1, "expert": 1}, Rules(players=3, max_turns=20, deals=2), False),
        ("search:40", Rules(max_turns=16), False),
        ("champion-v0", Rules(), True),
    ],
    ids=["bots", "search", "sampled"],
)
def test_results_do_not_depend_on_the_workers(opponent, rules, sample):
    one, many = (
        evaluate(Slow(), opponent, rules, 5, sample=sample, workers=n, rows=f"{n}.csv", worst=1, out=f"{n}")
        for n in (1, 7)
    )
    assert one == many
    assert Path("1.csv").read_text() == Path("7.csv").read_text()
    assert Path("1/01.json").read_text() == Path("7/01.json").read_text()


def test_each_worker_has_a_game_under_way_and_a_copy_of_its_own():
    class Waiting:
        everyone, first_calls = threading.Barrier(6), []

        def act(self, game):
            if not hasattr(self, "thread"):
                self.thread = threading.get_ident()
                self.first_calls.append(self)
                if len(self.first_calls) <= 6:
                    self.everyone.wait(60)
            assert self.thread == threading.get_ident()
            return game.legal_actions()[0]

    assert evaluate(Waiting(), "greedy", Rules(max_turns=6), deals=6, workers=6).hands == 12


def test_only_a_player_with_memory_is_asked_for_a_forced_move():
    class Remembering(Slow):
        has_memory = True
        log: ClassVar[list] = []

        def act(self, game):
            self.log.append(len(game.legal_actions()))
            return super().act(game)

    forgetful = Slow()
    results = [evaluate(player, "random", deals=6) for player in (Remembering(), forgetful)]
    assert results[0].points_per_hand == results[1].points_per_hand
    assert 1 in Remembering.log
    assert forgetful.choices == [count for count in Remembering.log if count > 1]


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(("error", "raised"), [(ConnectionError, PlayerError), (KeyboardInterrupt,) * 2])
def test_a_stopped_evaluation_keeps_its_deals_and_goes_on(error, raised, workers):
    arguments = {"greedy": 1, "random": 1}, SHORT, 12
    whole = evaluate(healthy := Slow(), *arguments, rows="whole.csv")
    with pytest.raises(raised) as caught:
        evaluate(Slow(len(healthy.choices) // 2, error), *arguments, rows="rows.csv", workers=workers)
    kept = caught.value.result.deals
    assert 0 < kept == len(Path("rows.csv").read_text().splitlines()) - 1
    assert f"{kept} of 12 deals" in caught.value.__notes__[0]
    with Path("rows.csv").open("a") as file:
        file.write("11,2,-")  # As a kill in mid-write leaves it.

    assert evaluate(second := Slow(), *arguments, rows="rows.csv", workers=workers) == whole
    assert len(second.choices) < 0.9 * len(healthy.choices)
    assert Path("rows.csv").read_text() == Path("whole.csv").read_text()
    assert sorted(path.name for path in Path().iterdir()) == ["rows.csv", "whole.csv"]


def test_it_goes_on_past_a_deal_that_was_under_way():
    whole = evaluate(Slow(), "greedy", SHORT, 6, rows="whole.csv")
    with pytest.raises(PlayerError):
        evaluate(Slow(200), "greedy", SHORT, 6, rows="rows.csv")
    lines = Path("whole.csv").read_text().splitlines(keepends=True)
    Path("rows.csv").write_text("".join(lines[n] for n in (0, 5, 1, 3)))
    assert evaluate(Slow(), "greedy", SHORT, 6, rows="rows.csv") == whole
    assert Path("rows.csv").read_text() == "".join(lines)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 1}, "another seed"),
        ({"opponent": "expert"}, "another opponent"),
        ({"rules": Rules(max_turns=31)}, "another set of rules"),
        ({"agent": "expert"}, "another agent"),
        ({"agent": lambda _, masks: masks.argmax(axis=1)}, "another agent"),
        ({"forfeit": True}, "another choice of forfeit"),
        ({"deals": 1}, "more than 1 deals"),
        ({"worst": 1, "out": "worst"}, "--worst"),
    ],
)
def test_the_deals_of_another_evaluation_are_neither_used_nor_lost(change, cause):
    arguments = {"opponent": "greedy", "rules": SHORT, "deals": 9, "rows": "rows.csv"}
    with pytest.raises(PlayerError):
        evaluate(Slow(150), **arguments)
    kept = Path("rows.csv").read_text()
    with pytest.raises(InputError, match=cause):
        evaluate(**{"agent": Slow()} | arguments | change)
    assert Path("rows.csv").read_text() == kept


BOT = """
import os, pathlib

class Bot:
    calls = []

    def act(self, game):
        self.calls.append(1)
        if len(self.calls) > 150 and os.environ.get("SERVER") == "down":
            raise ConnectionError
        return game.legal_actions()[int(pathlib.Path("choice.txt").read_text())]
"""


def test_the_command_goes_on_unless_a_file_of_the_player_has_changed(rummy, refusal, monkeypatch):
    Path("bot.py").write_text(BOT)
    Path("choice.txt").write_text("0")
    words = ["eval", "bot.py:Bot", "greedy", "--deals", "9", "--rules", "max_turns=30", "--workers", "2"]
    whole = rummy(*words)[1]
    monkeypatch.setenv("SERVER", "down")
    status, output, errors = rummy(*words, "--rows", "rows.csv")
    assert (status, "points a hand" in output, "run it again" in errors[-1]) == (2, True, True)
    monkeypatch.delenv("SERVER")
    Path("choice.txt").write_text("-1")
    assert "changed since: choice.txt" in refusal(*words, "--rows", "rows.csv")
    Path("choice.txt").write_text("0")
    assert rummy(*words, "--rows", "rows.csv") == (0, whole, ["rummy: continuing from the deals in rows.csv"])


@pytest.mark.parametrize("spec", ["loaded_bot:Bot", "loaded_bot.py:Bot"])
def test_a_player_that_was_loaded_earlier_does_not_go_on_across_an_edit(spec, monkeypatch, request):
    request.addfinalizer(lambda: sys.modules.pop("loaded_bot", None))
    Path("loaded_bot.py").write_text(BOT)
    Path("choice.txt").write_text("0")
    player = load(spec)
    monkeypatch.setenv("SERVER", "down")
    with pytest.raises(PlayerError):
        evaluate(player, "greedy", Rules(max_turns=30), deals=9, rows="rows.csv")
    Path("loaded_bot.py").write_text(BOT.replace("raise ConnectionError", "pass"))
    with pytest.raises(InputError, match=r"changed since: loaded_bot\.py"):
        evaluate(player, "greedy", Rules(max_turns=30), deals=9, rows="rows.csv")


def test_the_user_can_vouch_for_a_repair_of_the_player(rummy, refusal, monkeypatch):
    Path("bot.py").write_text(BOT)
    Path("choice.txt").write_text("0")
    words = ["eval", "bot.py:Bot", "greedy", "--deals", "9", "--rules", "max_turns=30", "--rows", "rows.csv"]
    monkeypatch.setenv("SERVER", "down")
    assert rummy(*words)[0] == 2
    Path("bot.py").write_text(BOT.replace("raise ConnectionError", "pass"))
    assert "rows.csv.unfinished.files.json and run it again" in refusal(*words)
    Path("rows.csv.unfinished.files.json").unlink()
    assert "another seed" in refusal(*words, "--seed", "1")
    assert rummy(*words)[::2] == (0, ["rummy: continuing from the deals in rows.csv"])


@pytest.mark.parametrize("call", ["os.system('exit 0')", "os.listdir()"])
def test_the_files_of_a_stop_are_no_change_to_a_player_s_folder(call, rummy, monkeypatch):
    Path("bot.py").write_text(f"{BOT}\n{call}")
    Path("choice.txt").write_text("0")
    words = ["eval", "bot.py:Bot", "greedy", "--deals", "9", "--rules", "max_turns=30", "--rows", "rows.csv"]
    monkeypatch.setenv("SERVER", "down")
    assert rummy(*words)[0] == rummy(*words)[0] == 2
    monkeypatch.delenv("SERVER")
    assert rummy(*words)[::2] == (0, ["rummy: continuing from the deals in rows.csv"])


def test_a_task_takes_workers_and_counts_retries():
    class Retrying(Slow):
        counts = threading.local()

        def act(self, game):
            self.counts.retries = self.retries_in_this_thread() + 1
            return super().act(game)

        def retries_in_this_thread(self):
            return getattr(self.counts, "retries", 0)

    task = {"name": "mine", "rules": {"max_turns": 10}, "deals": 4}
    assert evaluate_task(player := Retrying(), task, workers=3).retries == len(player.choices) > 0


def test_the_stored_sample_of_a_stopped_evaluation_goes_on():
    shutil.copy(SAMPLES / "unfinished-v1.json", "rows.csv.unfinished.json")
    Path("rows.csv").write_text(
        "deal,hands,points,points_won,hands_won,hands_blocked,matches_won\n0,2,900,900,2,0,2\n"
    )
    assert json.loads((SAMPLES / "unfinished-v1.json").read_text())["version"] == 1
    assert evaluate(load("expert-v0"), "greedy-v0", deals=2, rows="rows.csv").points_per_hand > 150
