"""`--worst`: the very hands that were scored, their turning points and their index."""

import csv
import re
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from rummy_agents import evaluate, evaluate_task, load
from rummy_agents._evaluation import playing
from rummy_agents._evaluation.duel import Duel
from rummy_agents._evaluation.worst.explaining import advice
from rummy_agents._evaluation.worst.studies import Hand, Study
from rummy_agents._evaluation.worst.turning_points import Decision, TurningPoint, turning_point
from rummy_agents._support.folders import locked
from rummy_env import Game, GinRules, ManipulationRules, Rules
from rummy_env.records import Record


def listed(folder="worst"):
    """Each row of the index, with its record."""
    rows = csv.DictReader(Path(folder, "index.csv").read_text().splitlines())
    return [(row, Record.load(Path(folder, row["record"]))) for row in rows]


def net(record, seat):
    game, total = record.start(), 0
    for action in record.actions:
        before = game.hands_played
        game.play(action)
        total += game.last_hand.hand_points[seat] * (game.hands_played > before) if game.last_hand else 0
    return total


def dice(observations, masks):
    """It would not make its moves again, and some of its steps are several moves."""
    return np.where(
        np.random.rand(len(masks)) < 0.8,
        masks.argmax(axis=1),
        (np.random.rand(*masks.shape) * masks).argmax(axis=1),
    )


dice.encoding = "ranked"


class Moody:
    def __init__(self):
        self.moves = 0

    def act(self, game):
        self.moves += 1
        return game.legal_actions()[-(self.moves % 7 == 0)]


@pytest.mark.parametrize(
    ("agent", "opponent", "rules"),
    [
        (lambda: "random", lambda: "expert", Rules()),
        (lambda: "champion-v0", lambda: ["greedy", "champion-v0"], Rules()),
        (lambda: dice, lambda: [dice, "expert"], Rules(players=3, deals=2, max_turns=40)),
        (lambda: dice, lambda: "expert", GinRules(target_score=40, hollywood=True)),
        (Moody, lambda: "greedy", GinRules()),
        pytest.param(
            lambda: lambda _, masks: (np.random.rand(*masks.shape) * masks).argmax(axis=1),
            lambda: "greedy",
            ManipulationRules(),
            marks=pytest.mark.long,
        ),
    ],
    ids=["house bots", "sampling", "three in a match", "a game of gin", "an object", "manipulation"],
)
def test_the_records_are_the_hands_that_were_scored(agent, opponent, rules, monkeypatch):
    monkeypatch.setattr(playing, "_TABLES_AT_ONCE", 2 * rules.players)

    def scored(**options):
        return evaluate(agent(), opponent(), rules, deals=3, sample=True, **options)

    assert scored(rows="rows.csv") == scored(worst=100, out="all") == scored(worst=2, out="worst")
    everything, totals = listed("all"), np.zeros(3, int)
    for row, record in everything:
        assert record.end().is_over
        assert net(record, int(row["seat"])) == int(row["points"])
        totals[int(row["deal"])] += int(row["points"])
    assert totals.tolist() == np.genfromtxt("rows.csv", delimiter=",", names=True)["points"].tolist()
    points = [int(row["points"]) for row, _ in everything]
    assert (points, len(points)) == (sorted(points), 3 * rules.players)
    assert [(row, one.to_json()) for row, one in listed()] == [
        (row, one.to_json()) for row, one in everything[:2]
    ]


def test_the_index_points_at_a_move_of_the_agents_with_its_opinion():
    rules, champion = Rules(deals=2), load("champion-v0")
    task = {"name": "two", "rules": rules, "opponents": "expert-v0", "deals": 20}
    with pytest.warns(UserWarning, match="not trained with"):
        evaluate_task("champion-v0", task, worst=3, out="worst")
    page = Path("worst/index.html").read_text("utf-8")
    for row, record in listed():
        game, move, seat = record.start(), int(row["step"]) - 1, int(row["seat"])
        for action in record.actions[:move]:
            game.play(action)
        assert (game.player, game.hands_played + 1) == (seat, int(row["hand"]))
        assert (game.describe(record.actions[move]), record.names[seat]) == (row["played"], "champion-v0")
        assert 2 * int(row["hand_points"]) <= int(row["points"])
        assert int(row["other_points"]) > int(row["hand_points"])
        value = champion.values(game.observe(seat, "cards")[None], game.action_mask()[None])[0]
        assert record.opinions[move].value == pytest.approx(value, abs=0.01)
        assert f'href="{row["record"].replace("json", "html")}#step={row["step"]}"' in page
    assert all(Path("worst", link).exists() for link in re.findall(r'<a [^>]*href="([^"#]+)', page))


def test_the_turning_point_is_the_last_chance():
    hands = ["Kc Kd Kh Qc Qd Qh 2s", "3c 4c 5c 6c 7c 8c 9c"]
    game, decisions = Game.from_position(Rules(), hands, discards="9h", stock="As Tc"), []
    for move, text in enumerate(["draw stock", "discard As"]):
        decisions.append(Decision(move, game.copy(), game.actions.parse(text)))
        game.play(text)
    point = turning_point(decisions, -124)
    assert (point.decision.move, game.describe(point.other)[:4]) == (1, "meld")
    assert point.saved == point.points + 124 >= 62
    assert turning_point(decisions, 0) is None


def test_a_turning_point_counts_no_bonus_for_the_game():
    evaluate("random", "expert", GinRules(target_score=1), deals=1, worst=2, out="worst")
    assert Path("worst/index.html").read_text("utf-8").count("before the game's bonuses") == 2
    for row, _ in listed():
        assert int(row["hand_points"]) == int(row["points"]) + 2 * 100 + 25


def test_an_entry_says_when_its_move_saves_less_than_half():
    game = Game.from_position(Rules(), ["Kc 2s", 7], discards="9h")
    point = TurningPoint(Decision(0, game, 0), other=1, points=-88, saved=6)
    found = Study(None, None, Hand(-94, 1, SimpleNamespace(is_over=True), 1, ()), point)
    assert advice(found).endswith("not \u221294. So this saves only 6 of 94, and no move saves more.")
    assert "saves only" not in advice(found._replace(turning_point=point._replace(points=-47, saved=47)))


def test_a_forfeit_is_recorded_up_to_its_illegal_move():
    def third_time_unlucky(observations, masks, tables):
        calls.append(0)
        return masks.argmax(axis=1) if len(calls) % 3 else masks.argmin(axis=1)

    calls = []
    evaluate(third_time_unlucky, "greedy", deals=1, forfeit=True, worst=2, out="worst")
    for row, record in listed():
        own = [move for move in record.end().history(0) if move.player == int(row["seat"])]
        assert (row["points"], int(row["step"]), len(own)) == ("-300", len(record.actions), 2)
    assert "an illegal move came next" in Path("worst/index.html").read_text("utf-8")


def test_names_stay_text():
    agent = Moody()
    agent.name = '</title><script>"{bot}&'
    evaluate("random", agent, GinRules(), deals=2, worst=4, out="worst")
    evaluate(agent, "expert", GinRules(), deals=2, worst=1, out="own")
    for folder in ("worst", "own"):
        page = Path(folder, "index.html").read_text("utf-8")
        assert ("<script" in page, "&lt;script&gt;&quot;{bot}&amp;" in page) == (False, True)


def test_memory_does_not_grow_with_the_deals(monkeypatch):
    monkeypatch.setattr(playing, "_TABLES_AT_ONCE", 200)

    def held(deals):
        duel = Duel(dice, "greedy", Rules(max_turns=10), 0)
        duel.keep_worst(3)
        tracemalloc.start()
        try:
            duel.finish(deals)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    held(1)
    assert held(800) < 1.1 * held(200)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--worst 3", "--worst needs --out"),
        ("--out new", "--out needs --worst"),
        ("--worst 0 --out new", "worst must be from 1 to 1,000"),
        ("--worst 3 --out used", "used is not empty"),
        ("--worst 3 --out used/notes.txt", "is a file, not a folder"),
        ("--worst 3 --out new --rows new/index.csv", "give --rows another name"),
        ("--worst 3 --out new --rows used/../new/02.JSON", "give --rows another name"),
        ("--worst 3 --out busy", "Another process is writing to busy"),
    ],
)
def test_a_mistake_gets_one_line_before_any_play(words, cause, refusal):
    for folder in ("used", "busy"):
        Path(folder).mkdir()
    Path("used/notes.txt").touch()
    with locked(Path("busy")):
        assert cause in refusal("eval", "expert", "greedy", "--deals", "1000000000", *words.split())
    assert not Path("new").exists()
