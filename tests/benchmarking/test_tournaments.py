"""`rummy tournament`, and its ratings."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from rummy_agents import evaluate, tournament
from rummy_agents._benchmarking.ratings import fit
from rummy_env import GinRules, InputError, PlayerError, Rules

SAMPLE = Path(__file__).parents[1] / "samples" / "tournament-v2.json"


def test_ratings_are_elo_on_points():
    strengths = np.array([0, 400, -200, 1500])
    taken = 1e9 / (1 + 10 ** ((strengths - strengths[:, None]) / 400))
    assert fit(taken) == pytest.approx(strengths, abs=0.01)
    assert fit(np.array([[0, 10**12 - 1], [0, 0]])) == pytest.approx([0, -4800], abs=1)
    assert fit(np.zeros((3, 3))) == pytest.approx([0, 0, 0])


@pytest.mark.parametrize("rules", [Rules(), Rules(players=3), GinRules()], ids=repr)
def test_every_cell_is_an_evaluation(rules):
    result = tournament(["greedy", "random", "expert"], rules, deals=150, seed=4)
    assert len({(row["agent"], row["opponent"]) for row in result.pairs}) == 6
    for row in result.pairs:
        alone = evaluate(row["agent"], row["opponent"], rules, deals=150, seed=4)
        expected = alone.points_per_hand, *alone.ci95, alone.win_rate
        assert [row[key] for key in ("points_per_hand", "low", "high", "win_rate")] == pytest.approx(expected)
    assert [row["agent"] for row in result.ratings] == ["expert", "greedy", "random"]
    assert result.ratings[1]["rating"] == 0


@pytest.mark.parametrize(
    ("count", "low", "high"), [(50, 0.85, np.inf), pytest.param(200, 0.91, 0.99, marks=pytest.mark.long)]
)
def test_rating_intervals_cover_the_truth(count, low, high):
    agents = ["greedy", "holder", "prompt"]

    def ratings(deals, seed):
        result = tournament(agents, deals=deals, seed=seed, fewer={"prompt": deals // 2})
        return {row["agent"]: row for row in result.ratings}

    truth, experiments = ratings(20_000, 1000), [ratings(40, seed) for seed in range(count)]
    for name in agents[1:]:
        covered = [rows[name]["low"] <= truth[name]["rating"] <= rows[name]["high"] for rows in experiments]
        assert low < np.mean(covered) < high


def test_an_agent_entered_twice_is_rated_alike():
    ratings = tournament(["greedy", "expert", "expert"], deals=20).ratings
    assert {row["agent"] for row in ratings[:2]} == {"expert", "expert'"}
    assert ratings[0]["rating"] == pytest.approx(ratings[1]["rating"])


def test_the_command_prints_and_writes(rummy):
    words = "tournament greedy expert random --deals 30 --fewer random=5 --out t"
    status, output, _ = rummy(*words.split())
    saved, sample = json.loads(Path("t/tournament.json").read_text()), json.loads(SAMPLE.read_text())
    assert status == 0
    assert f"{saved['pairs'][0]['points_per_hand']:+.1f}" in output
    assert [row["deals"] for row in saved["pairs"]] == [30, 30, 5, 5, 5, 5]
    assert saved.keys() >= sample.keys()
    assert all(saved[table][0].keys() >= sample[table][0].keys() for table in ("pairs", "ratings"))
    assert Path("t/tournament.png").read_bytes().startswith(b"\x89PNG")
    assert rummy(*words.split())[2] == ["rummy: t is not empty: choose another --out"]


STUCK = """
import os, re

def spins(observations, masks):
    re.fullmatch("(a*)*b", "a" * 99)  # This loop is in compiled code.

def crashes(observations, masks):
    os._exit(7)

def raises(observations, masks):
    return {}["plan"]
"""


def test_under_a_move_limit_an_agent_that_never_answers_or_crashes_drops_out():
    Path("bots.py").write_text(STUCK)
    agents = (
        {"a": "greedy"}
        | {name: f"bots.py:{name}" for name in ("spins", "crashes", "raises")}
        | {"b": "expert"}
    )
    with pytest.raises(PlayerError) as failure:
        tournament(agents, deals=5, move_limit=1)
    spins, crashes, raises = (row["cause"] for row in failure.value.result.failures)
    assert spins.startswith("The player spins took longer than the move limit of 1 s, and was stopped at ")
    assert spins.endswith("bots.py, line 5")
    assert crashes == "The player crashes failed. Its process ended with status 7"
    assert "KeyError: 'plan'" in raises
    assert failure.value.result.pairs == tournament({"a": "greedy", "b": "expert"}, deals=5).pairs


def test_a_bot_that_changes_its_folder_changes_no_other_path():
    for folder, choice in {".": "expert", "cheat": "random"}.items():
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "opp.py").write_text(f"import rummy_agents\npolicy = rummy_agents.load({choice!r})")
    Path("cheat/bot.py").write_text(
        "import os, rummy_agents\nos.chdir('cheat')\npolicy = rummy_agents.load('greedy')"
    )
    result = tournament({"a": "cheat/bot.py:policy", "b": "opp.py:policy"}, deals=5)
    assert (result.pairs, Path("cheat").is_dir()) == (
        tournament({"a": "greedy", "b": "expert"}, deals=5).pairs,
        True,
    )


def test_loading_is_timed_too():
    Path("bot.py").write_text("while True: pass")
    with pytest.raises(InputError, match=r"Loading bot.py:policy took longer .*, line 1"):
        tournament(["greedy", "bot.py:policy"], move_limit=1)


@pytest.mark.parametrize(("count", "has_cells"), [(5, True), (20, False)])
def test_a_large_field_fits_a_terminal(count, has_cells):
    agents = {f"submissions/student-{n}/bot.py:policy": "greedy" for n in range(count - 1)}
    result = tournament({"random": "random"} | agents, Rules(max_turns=40), deals=10)
    lines = str(result).splitlines()
    assert max(map(len, lines)) <= 140
    assert ("+0.0 (0.0)" in str(result)) == has_cells
    assert has_cells or lines[1].split()[-3:] == ["1", "18", "0"]


def test_names_stay_text():
    result = tournament(
        {"$\\frac$": "greedy", "@SUM(1,2)": lambda _, masks: masks.argmax(axis=1)}, deals=5, out="t"
    )
    for file in ("t/pairs.csv", "t/ratings.csv"):
        rows = csv.DictReader(Path(file).read_text().splitlines())
        assert {row["agent"] for row in rows} == {"$\\frac$", "'@SUM(1,2)"}
    page = tournament({"<b>": "greedy", "&": "expert"}, deals=5)._repr_html_()
    assert ("<th>&lt;b&gt;</th>" in page, "<td>&amp;</td>" in page, "<b>" in page) == (True, True, False)
    assert f"<td>{result.ratings[0]['rating']:+.0f}</td>" in result._repr_html_()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("expert", "from 2 to 64 agents"),
        ("expert gredy", "Did you mean 'greedy'?"),
        ("expert greedy --move-limit 0", "move_limit must be more than 0 seconds"),
        ("expert greedy --deals 1", "deals must be from 2"),
        ("expert greedy --fewer Expert=5", "Did you mean 'expert'?"),
        ("expert greedy --fewer exprt=5", "Did you mean 'expert'?"),
        ("expert greedy --fewer expert=5000", "the deals of expert must be from 2 to 2,000"),
    ],
)
def test_a_mistake_gets_one_line(words, cause, refusal):
    assert cause in refusal("tournament", *words.split())
