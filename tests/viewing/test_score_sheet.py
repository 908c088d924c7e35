import itertools
from dataclasses import fields

import pytest

from rummy_agents import watch
from rummy_env import Game, GinRules, ManipulationRules, Rules
from rummy_env.records import Record
from rummy_env.render._sheet import house_rules, sheet_of
from tables_to_show import gin_knock, worked_out

MATCHES = [
    Rules(ranks=6, suits=3, hand_size=4, deals=3),
    GinRules(ranks=9, suits=3, hand_size=7, deals=3),
    *(Rules(players=players, deals=4) for players in range(2, 7)),
    Rules(players=3, ace_high=True, must_discard=True, one_meld_per_turn=True, target_score=150),
    Rules(meld_before_layoff=True, recycle="turn", deals=6, max_turns=20),
    *(
        GinRules(oklahoma=oklahoma, spades_double=spades, hollywood=hollywood, target_score=target)
        for oklahoma, spades, hollywood, target in itertools.product(*[(False, True)] * 3, (20, 100))
    ),
    GinRules(knock_limit=0, deals=4, max_turns=20),
    GinRules(hollywood=True, deals=5),
    GinRules(gin_bonus=7, undercut_bonus=11, box_bonus=13, game_bonus=17, hollywood=True, target_score=30),
    GinRules(gin_bonus=0, undercut_bonus=0, box_bonus=0, game_bonus=0, target_score=60),
    *(ManipulationRules(players=players, target_score=150) for players in (2, 3, 5)),
    ManipulationRules(ace_high=False, going_out_bonus=7, undercut_bonus=11, deals=4),
    ManipulationRules(players=4, going_out_bonus=0, box_bonus=13, game_bonus=17, target_score=60),
]


def told(row):
    return [(line.seat, line.points, f"{line.sum} {line.reason}") for line in row.scoring.lines]


def test_every_option_is_tried():
    for kind in {type(rules) for rules in MATCHES}:
        tried = {
            field.name
            for rules in MATCHES
            if type(rules) is kind
            for field in fields(kind)
            if getattr(rules, field.name) != field.default
        }
        assert tried | {"players"} == {field.name for field in fields(kind)}


@pytest.mark.parametrize("rules", MATCHES, ids=lambda rules: "-".join([rules.game, *house_rules(rules)]))
def test_every_sheet_adds_up(rules):
    is_slow = rules.game == "manipulation" and rules.players > 2  # Two decks, and hands that are held back.
    agents = ["greedy", "greedy" if is_slow else "expert"] * 3
    for seed in range(2 if is_slow else 4):
        record = watch(agents[: rules.players], rules=rules, seed=seed, show=None)
        sheet, totals = sheet_of(record), [0] * rules.players
        for row in sheet.rows:
            for count in row.scoring.counts:
                assert sum(count.values) == count.points and len(count.values) == len(count.cards)
            gains = [0] * rules.players
            for line in row.scoring.lines:
                assert worked_out(line.sum) == line.points >= 0
                gains[line.seat] += line.points
            totals = [total + gain for total, gain in zip(totals, gains, strict=True)]
            assert (row.gains, row.totals, sum(row.net)) == (gains, totals, 0)
        assert (len(sheet.rows), totals) == (record.end().hands_played, record.end().scores)


def test_going_rummy():
    game = Game.from_position(Rules(players=3, ace_high=True), ["5h 6h", "Kc Ah", "2d"], discards="2c 7h")
    game.play("draw discard")
    game.play("meld 5h 6h 7h")
    (row,) = sheet_of(Record(game)).rows
    assert row.scoring.headline == "player 0 went rummy"
    assert [(count.cards, count.values) for count in row.scoring.counts] == [
        (["Kc", "Ah"], [10, 15]),
        (["2d"], [2]),
    ]
    assert told(row) == [(0, 54, "(25 + 2) \u00d7 2 for going rummy")]


def test_a_knock_that_wins_the_game_with_a_shutout():
    (row,) = sheet_of(Record(gin_knock(spades_double=True, target_score=20))).rows
    assert told(row) == [
        (0, 56, "(33 \u2212 5) \u00d7 2 for the knock under a spade upcard"),
        (0, 200, "100 \u00d7 2 for winning the game, where a shutout counts twice"),
        (0, 25, "25 for 1 hand won"),
    ]


@pytest.mark.parametrize(
    ("own", "moves", "headline", "lines"),
    [
        (
            "2c",
            ["play 2c", "play Ac"],
            "player 0 went out",
            ["3 + 35 for the cards left", "25 * 2 for going out"],
        ),
        ("Ad", ["knock"], "player 0 knocked and won", ["3 + 35 - 2 * 2 for the lowest hand"]),
        (
            "2d",
            ["knock"],
            "player 1 undercut player 0",
            ["3 + 35 - 3 * 2 for the lowest hand", "10 for the undercut"],
        ),
    ],
)
def test_the_ends_of_manipulation(own, moves, headline, lines):
    game = Game.from_position(
        ManipulationRules(players=3), [own, "3d", "Jo Kd"], [(1, "3c 4c 5c")], stock="Ac"
    )
    for move in ["draw stock", *moves]:
        game.play(move)
    (row,) = sheet_of(Record(game)).rows
    assert row.scoring.headline == headline and sum(points for _, points, _ in told(row)) == max(game.scores)
    assert [text.replace("\u00d7", "*").replace("\u2212", "-") for *_, text in told(row)] == lines


def test_a_blocked_hand_of_manipulation_is_scored():
    game = Game(ManipulationRules(target_score=1), 0)
    while not game.is_over:
        game.play("draw stock" if game.stock else "end")
    (row,) = sheet_of(Record(game)).rows
    assert row.scoring.headline.startswith("Blocked: player") and len(row.scoring.counts) == 2
    assert sum(worked_out(line.sum) for line in row.scoring.lines) == max(game.scores) > 225


def test_hollywood_explains_why_both_totals_rise():
    record = watch("champion-v0", "expert-v0", rules=GinRules(hollywood=True, target_score=100), show=None)
    row = sheet_of(record).rows[4]
    assert (row.gains, row.net) == ([397, 50], [347, -347])
    assert told(row) == [
        (0, 74, "49 + 25 for gin in game 1"),
        (0, 74, "74 again in game 2"),
        (0, 74, "74 again in game 3"),
        (0, 100, "100 for winning game 1"),
        (0, 75, "25 \u00d7 3 for 3 hands won in game 1"),
        (1, 50, "25 \u00d7 2 for 2 hands won in game 1"),
    ]
    assert row.standings == [("Game 1, closed", [109, 27]), ("Game 2", [77, 16]), ("Game 3", [74, 0])]


def test_a_record_that_starts_in_a_match_brings_its_totals_forward():
    whole = watch("greedy", "greedy", rules=Rules(deals=2), show=None)
    game, actions = whole.start(), iter(whole.actions)
    while not game.hands_played:
        game.play(next(actions))
    later = game.resample(0, seed=0)
    assert (sheet_of(Record(later)).opening, sheet_of(Record(later)).rows) == (game.scores, [])
    assert sheet_of(Record(game)).rows == sheet_of(whole).rows[:1]


@pytest.mark.parametrize(
    ("rules", "goal", "house"),
    [
        (Rules(players=4), "one hand", []),
        (Rules(ace_high=True, recycle="turn", deals=4), "4 deals", ["ace high", "recycle: turn"]),
        (
            GinRules(knock_limit=5, target_score=100, deals=9),
            "to 100 points, in 9 deals at most",
            ["knock limit 5"],
        ),
    ],
)
def test_the_sheet_names_the_goal_and_the_house_rules(rules, goal, house):
    sheet = sheet_of(Record(Game(rules, 0)))
    assert (sheet.goal, sheet.house_rules) == (goal, house)
