import io
from pathlib import Path

import pytest

from rummy_agents import advise, load
from rummy_agents._viewing.advice import typed_position
from rummy_env import Game, InputError, Rules
from tables_to_show import Leaning, gin_knock

POSITION = ("--hand", "7c 8c Kd", "--discards", "3c Kh", "--meld", "1:4c 5c 6c")


@pytest.mark.parametrize("agent", ["champion", "expert", "search:60"])
def test_advice_lists_each_legal_move_and_starts_with_the_agents_own(agent):
    basic = typed_position(Rules(), "7c 8c Kd 2h", "3c Kh", ["4c 5c 6c"], drew="9s")
    for game in (basic, gin_knock(1)):
        advice = advise(game, agent)
        moves = [game.actions.parse(option.move) for option in advice.moves]
        assert sorted(moves) == game.legal_actions()
        assert moves[0] == load(agent, game.rules).act(game)
        assert advice == advise(game.resample(0, seed=5), agent)
        figures = [option.probability or option.points or 0 for option in advice.moves[1:]]
        assert figures == sorted(figures, reverse=True)
        assert (advice.value is not None) == (agent == "champion")


def test_the_command_prints_the_ranking(rummy):
    status, output, _ = rummy("advise", "tables_to_show:Leaning", *POSITION, "--drew", "2h")
    assert status == 0
    assert [line.split() for line in output.splitlines()[:3]] == [
        ["tables_to_show:Leaning", "prefers", "(value", "-4.0)"],
        ["1", "layoff", "7c", "run", "51.6%"],
        ["2", "discard", "7c", "25.8%"],
    ]


def test_the_command_asks_for_what_is_left_out(rummy, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("5H, 6h\n2c 7\u2665\n"))
    status, output, _ = rummy("advise", "greedy", "--then", "draw discard")
    assert (status, output.splitlines()[1].split()) == (0, ["1", "meld", "5h", "6h", "7h"])
    assert "does not rank the others" in output


def test_a_typed_position_has_what_was_typed():
    game = typed_position(
        Rules(players=3), "7c 8c 2h", "3c", ["2:4c 5c 6c"], drew="2h", moves=["layoff 7c run"]
    )
    assert (game.hand(0), len(game.hand(1)), len(game.hand(2))) == (["8c", "2h"], 7, 4)
    assert game.melds[0].played_by == (2, 2, 2, 0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "needs --hand"),
        (("--hand", "7x", "--discards", "2c"), "'7x' is not a card"),
        (("--hand", "7c", "--discards", "7c"), "more than one 7c"),
        (("--hand", "Ac 2c 3c 4c 5c 6c 7c 8c 9c Tc Jc", "--discards", "2d"), "--drew"),
        ((*POSITION, "--meld", "me:9d Td Jd"), "a seat and cards"),
        ((*POSITION, "--meld", "4:9d Td Jd"), "seat must be from 0 to 1"),
        ((*POSITION, "--other", "3", "--rules", "players=3"), "once for each of 2"),
        ((*POSITION, "--then", "draw stock"), "--drew"),
        ((*POSITION, "--then", "discard Kd"), "a turn starts with a draw"),
        ((*POSITION, "--drew", "2h", "--then", "discard Kd"), "Your turn is over"),
    ],
)
def test_a_wrong_position_gets_one_line(words, cause, refusal, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert cause in refusal("advise", "greedy", *words)


def test_advice_needs_a_game_in_play_and_keeps_names_as_text():
    for game in (gin_knock(), "7c 8c"):
        with pytest.raises(InputError, match=r"is over|takes a Game"):
            advise(game, "greedy")
    agent = Leaning()
    agent.name = "<img src=x>"
    assert "<caption>&lt;img src=x&gt; prefers" in advise(Game(seed=0), agent)._repr_html_()


@pytest.mark.parametrize(
    ("rules", "hand", "winning"),
    [
        (Rules(), "5h 6h", ("draw discard",)),
        (Rules(), "5h 6h Ks", ("draw discard",)),
        (Rules(), "5h 6h Ks Qd", ()),
        (Rules(must_discard=True), "5h 6h", ()),
        (Rules(target_score=500), "5h 6h", ("draw discard",)),
    ],
)
def test_a_sure_win_is_found_without_a_look_at_the_stock(rules, hand, winning):
    game = Game.from_position(rules, [hand, 10], discards="2d 7h", stock="4h")
    assert advise(game, "greedy").winning == winning


def test_a_missed_win_is_told(rummy):
    Path("discarder.py").write_text("last = lambda observations, masks: masks.cumsum(axis=1).argmax(axis=1)")
    words = ("--hand", "5h 6h", "--discards", "2d 7h", "--then", "draw discard")
    assert rummy("advise", "discarder:last", *words)[1].endswith(
        "in this turn, starting with: meld 5h 6h 7h\n"
    )
    assert "in this turn" not in rummy("advise", "greedy", *words)[1]


def test_a_layoff_that_fits_one_place_needs_none():
    game = typed_position(Rules(), "7c 8c 2h", "3c", ["4c 5c 6c"], drew="2h", moves=["layoff 7c"])
    assert game.hand(0) == ["8c", "2h"]
