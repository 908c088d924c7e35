"""`alice/bot.py:policy`, wherever a player is taken."""

import hashlib
import pickle
import sys
from pathlib import Path

import pytest

from rummy_agents import evaluate, load, tournament, watch
from rummy_agents._support.neighbours import use_imports_from
from rummy_env import Rules

RULES = Rules(max_turns=20)
CHOICES = {"first": "masks.argmax(axis=1)", "last": "510 - masks[:, ::-1].argmax(axis=1)"}


def bot(folder, choice, imports="import utils"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "utils.py").write_text(f"def choose(masks): return {CHOICES[choice]}")
    Path(folder, "bot.py").write_text(f"def policy(_, masks):\n {imports}\n return utils.choose(masks)")
    return f"{folder}/bot.py:policy"


@pytest.fixture(autouse=True)
def no_folder_in_force():
    yield
    use_imports_from(None)
    sys.modules.pop("utils", None)


def test_each_bot_has_its_own_neighbours():
    specs = {"first": bot("Zoë O'Neil", "first"), "last": bot("a.b/c-d", "last")}
    relative = specs | {"last": bot("relative", "last", "from . import utils")}
    live = {name: eval(f"lambda _, masks: {choice}") for name, choice in CHOICES.items()}
    pairs = [
        tournament({"bot": "greedy"} | agents, RULES, deals=6).pairs for agents in (live, specs, relative)
    ]
    assert pairs[0] == pairs[1] == pairs[2]
    assert pairs[0][0]["points_per_hand"] != pairs[0][2]["points_per_hand"]


def test_a_result_holds_the_hash_of_the_file_as_it_is_now():
    file, scores = Path("bot.py"), set()
    for choice in CHOICES.values():
        file.write_bytes(f"\ufeffdef policy(_, masks):\r\n    return {choice}\r\n".encode())
        result = evaluate("bot.py:policy", "greedy", RULES, deals=6)
        assert result.agent["version"] == f"sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}"
        scores.add(result.points_per_hand)
    assert len(scores) == 2


def test_it_pickles_and_plays_from_another_folder(monkeypatch):
    spec = bot("alice", "first")
    expected, saved = watch(spec, "greedy", rules=RULES, show=None), pickle.dumps(load(spec, RULES))
    monkeypatch.chdir("alice")
    again = watch(pickle.loads(saved), "greedy", rules=RULES, show=None)
    assert (again.actions, again.names) == (expected.actions, (spec, "greedy-v0"))


def test_a_bot_in_a_folder_above_the_libraries_leaves_them_in_place(monkeypatch):
    spec, libraries = bot("home", "first"), Path("home/venv").absolute()
    monkeypatch.syspath_prepend(libraries)
    evaluate(spec, bot("other", "last"), RULES, deals=2)
    use_imports_from(None)
    assert str(libraries) in sys.path
    assert "utils" not in sys.modules


def test_one_of_our_networks_in_a_file_draws_its_moves_on_request():
    Path("champ.py").write_text("import rummy_agents\npolicy = rummy_agents.load('champion-v0')")
    best, drawn = (evaluate("champ.py:policy", "greedy", deals=20, sample=x) for x in (False, True))
    assert (best.agent["moves"], drawn.agent["moves"]) == ("best", "sampled")
    assert best.points_per_hand != drawn.points_per_hand
