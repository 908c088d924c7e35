"""A failure or a signal keeps what was played, and leaves nothing else behind."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from rummy_agents import tournament
from rummy_agents._support.folders import locked
from rummy_env import InputError, PlayerError, Rules
from rummy_env._support import files

posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and locales")
RUMMY = [sys.executable, "-m", "rummy_agents"]

BOTS = """
    import os, pathlib, signal, subprocess, time

    def broken(observations, masks):
        return {}["plan"]

    def stopped(observations, masks):
        if not pathlib.Path("calm").exists():
            os.kill(os.getpid(), signal.SIGTERM)
        return masks.argmax(axis=1)

    def spawns(trial):
        orphan = subprocess.check_output("sleep 600 >/dev/null & echo $!", shell=True, text=True)
        child = subprocess.Popen(["sleep", "600"], start_new_session=True)
        (trial.folder / "tmp").write_text(f"{os.getpid()} {child.pid} {orphan}")
        (trial.folder / "tmp").rename(trial.folder / "pids")
        time.sleep(600)
"""


@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_bot_that_raises_drops_out_and_the_rest_is_shown_and_kept(place, own_module, rummy):
    own_module(BOTS)
    agents = ["greedy", "expert", "random"]
    expected = tournament(agents, deals=10)
    agents.insert(place, "mine:broken")
    status, output, (line,) = rummy("tournament", *agents, "--deals", "10", "--out", "t", "--json")
    saved = json.loads(Path("t/tournament.json").read_text())
    assert (status, json.loads(output)) == (2, saved)
    assert (saved["anchor"], saved["ratings"], saved["pairs"]) == ("greedy", expected.ratings, expected.pairs)
    assert [row["agent"] for row in saved["failures"]] == ["mine:broken"]
    assert "KeyError: 'plan' at " in line
    assert "mine.py, line 5" in line


def test_the_meetings_of_a_bot_before_it_failed_are_kept_but_not_rated():
    def tiring(observations, masks, starts):
        games.append(starts.sum())
        assert sum(games) <= 12
        return masks.argmax(axis=1)

    games = []
    with pytest.raises(PlayerError) as caught:
        tournament([tiring, "random", "greedy"], Rules(players=3, max_turns=9), deals=4, out="t")
    result = caught.value.result
    assert [(row["agent"], row["opponent"]) for row in result.pairs[:1]] == [("tiring", "random")]
    assert {row["agent"] for row in result.ratings} == {"random", "greedy"}
    assert str(result).split()[-2:] == ["tiring", "failed"]


@pytest.mark.parametrize("words", ["tournament expert greedy --out t", "eval expert greedy --rows r.csv"])
def test_a_failed_write_still_shows_the_result(words, rummy, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    expected = rummy(*words.split()[:3], "--deals", "10")[1]
    monkeypatch.setattr(files, "_rename", full)
    status, output, (line,) = rummy(*words.split(), "--deals", "10")
    assert (status, output, "No space left" in line) == (2, expected, True)


def test_a_tournament_owns_its_folder_while_it_plays():
    def meddler(observations, masks):
        with pytest.raises(InputError, match="Another process is writing"):
            tournament(["greedy", "random"], deals=2, out="t")
        return masks.argmax(axis=1)

    tournament([meddler, "greedy"], Rules(max_turns=2), deals=2, out="t")
    with locked(Path("t")):
        assert json.loads(Path("t/tournament.json").read_text())["anchor"] == "meddler"


@posix
def test_sigterm_shows_the_finished_pairs_and_leaves_no_file(own_module, rummy):
    own_module(BOTS)
    status, output, errors = rummy(
        "tournament", "greedy", "expert", "mine:stopped", "--deals", "5", "--out", "t"
    )
    assert (status, errors, "expert" in output) == (143, ["rummy: Stopped"], True)
    assert rummy("eval", "mine:stopped", "greedy", "--rows", "t/rows.csv")[0] == 143
    assert {path.name for path in Path("t").iterdir()} <= {".lock"}
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


@posix
def test_a_stopped_exploit_says_so_and_can_be_run_again(own_module, rummy):
    own_module(BOTS)
    words = [
        "exploit",
        "mine:stopped",
        "--start",
        "champion",
        "--steps",
        "10000",
        "--deals",
        "2",
        "--out",
        "e",
    ]
    assert rummy(*words)[::2] == (143, ["rummy: Stopped. The same command starts it again"])
    Path("calm").touch()
    assert "e is not empty" in rummy(*words, "--seed", "1")[2][0]
    assert rummy(*words)[0] == 0
    assert "e is not empty" in rummy(*words)[2][0]


@posix
def test_sigterm_ends_every_process_of_a_comparison(own_module):
    own_module(BOTS)
    words = ["compare", "baselines", "--set", "seeds=1", "--set", "algorithms={w: mine:spawns}", "--out", "é"]
    variables = os.environ | {"LC_ALL": "latin", "LOCPATH": str(Path.cwd()), "PYTHONUTF8": "0"}
    if shutil.which("localedef"):  # In Latin-1, a run must still find the folder that its parent made.
        subprocess.run(["localedef", "-i", "fr_FR", "-f", "ISO-8859-1", "./latin"])
    note = Path("é/w-seed-0/pids")
    with subprocess.Popen([*RUMMY, *words], env=variables, stderr=subprocess.PIPE) as parent:
        while not note.exists():
            assert parent.poll() is None
            time.sleep(0.1)
        processes = [psutil.Process(int(pid)) for pid in note.read_text().split()]
        parent.terminate()
        assert b"the same command does the rest" in parent.communicate()[1]
    _, alive = psutil.wait_procs(processes, timeout=3)
    assert (parent.returncode, [p for p in alive if p.status() != psutil.STATUS_ZOMBIE]) == (143, [])


@posix
def test_an_ascii_locale_and_a_closed_stderr_cost_no_result():
    from rummy_agents import load

    load("champion").weights.save(Path("été"))
    variables = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    reader, writer = os.pipe()
    os.close(reader)
    words = [
        "tournament",
        "été",
        "greedy",
        "--deals",
        "2",
        "--out",
        "T",
        "--rules",
        "max_turns=9",
    ]  # The rule brings a warning.
    done = subprocess.run([*RUMMY, *words], env=variables, stdout=subprocess.PIPE, stderr=writer)
    os.close(writer)
    assert done.returncode == 0
    assert "\nété,greedy," in Path("T/pairs.csv").read_text("utf-8")
    assert Path("T/tournament.png").exists()


def test_a_progress_bar_outlives_a_closed_stderr(monkeypatch):
    from rummy_agents._support import progress

    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as closed, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", closed)
        patch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
        result = tournament(["greedy", "expert"], deals=2, progress=True)
    assert result == tournament(["greedy", "expert"], deals=2)
