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
from rummy_agents._benchmarking import meetings
from rummy_agents._support.folders import locked
from rummy_env import InputError, PlayerError, Rules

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


def test_a_stopped_tournament_leaves_no_ratings_of_an_earlier_command():
    def unsteady(observations, masks):
        raise ending

    ending = ValueError
    with pytest.raises(PlayerError):
        tournament(["greedy", "random", unsteady], deals=2, out="t")
    assert Path("t/ratings.csv").exists()
    ending = KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt):
        tournament(["greedy", "random", unsteady], deals=2, out="t")
    assert [path.name for path in Path("t").glob("[!.]*.*")] == ["pairs.csv"]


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
    monkeypatch.setattr(os, "fsync", full)
    status, output, (line,) = rummy(*words.split(), "--deals", "10")
    assert (status, output[:25], "No space left" in line) == (2, expected[:25], True)
    assert output == expected or "--rows" in words  # Rows are written as they come, so that ends sooner.


def test_a_tournament_owns_its_folder_while_it_plays():
    def meddler(observations, masks):
        with pytest.raises(InputError, match="Another process is writing"):
            tournament(["greedy", "random"], deals=2, out="t")
        return masks.argmax(axis=1)

    tournament([meddler, "greedy"], Rules(max_turns=2), deals=2, out="t")
    with locked(Path("t")):
        assert json.loads(Path("t/tournament.json").read_text())["anchor"] == "meddler"


@posix
def test_a_stopped_tournament_keeps_its_pairs_and_goes_on_from_them(own_module, rummy, refusal, monkeypatch):
    own_module(BOTS)
    Path("first.py").write_text("def policy(observations, masks): return masks.argmax(axis=1)")
    agents = ["champion", "greedy", "first.py:policy", "mine:stopped"]
    words = ["tournament", *agents, "--deals", "5", "--sample", "--json", "--out", "t"]
    played, meet = [], meetings._meet
    monkeypatch.setattr(meetings, "_meet", lambda *given: played.append(given[1]) or meet(*given))
    status, output, (line,) = rummy(*words)
    assert (status, len(json.loads(output)["pairs"]), "the same command does the rest" in line) == (
        143,
        4,
        True,
    )
    assert len(Path("t/pairs.csv").read_text().splitlines()) == 1 + 4
    assert "another tournament" in refusal(*words, "--seed", "1")
    sample = json.loads((Path(__file__).parents[1] / "samples" / "pair-v1.json").read_text())
    assert json.loads(Path("t/finished-pairs/0-1.json").read_text()).keys() == sample.keys()

    played.clear()
    assert (rummy(*words)[0], played) == (143, [("champion", "mine:stopped")])
    assert rummy("eval", "mine:stopped", "greedy", "--rows", "rows.csv")[0] == 143
    assert not Path("rows.csv").exists()

    played.clear()
    Path("first.py").write_text("def policy(observations, masks): return 510 - masks[:, ::-1].argmax(axis=1)")
    Path("calm").touch()
    status, output, _ = rummy(*words)
    assert (status, len(played), ("champion", "greedy") in played) == (0, 5, False)
    assert json.loads(output) == tournament(agents, deals=5, sample=True).to_dict()
    assert not Path("t/finished-pairs").exists()
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_an_edit_during_a_tournament_gives_no_ratings(monkeypatch, refusal):
    Path("bot.py").write_text("def policy(observations, masks): return masks.argmax(axis=1)")
    monkeypatch.setattr(
        meetings, "_play", lambda *given, play=meetings._play: (play(*given), Path("bot.py").write_text(""))
    )
    assert "bot.py changed while" in refusal(
        "tournament", "greedy", "bot.py:policy", "--deals", "2", "--out", "t"
    )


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
