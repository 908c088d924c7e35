"""Positions whose answers the rules state outright. They lean on no second implementation."""

import pytest

from rummy_env import DECK, Game, IllegalMoveError, Rules


def after_draw(hand, melds=(), upcard=None, others=(5,), **options):
    """Player 0 has taken `upcard`, or else drawn Jd, which fits nothing here."""
    rules = Rules(players=1 + len(others), **options)
    table = [meld if isinstance(meld, tuple) else (1, meld) for meld in melds]
    game = Game.from_position(rules, [hand, *others], table, upcard or "Qd", "Jd")
    game.play("draw discard" if upcard else "draw stock")
    return game


def moves(game):
    return {game.describe(action) for action in game.legal_actions()}


def plays(game, *first):
    """The melds and lay-offs that are legal after these moves."""
    game = game.copy()
    for move in first:
        game.play(move)
    return {move for move in moves(game) if not move.startswith("discard")}


def test_a_card_joins_the_set_or_the_run_but_never_both():
    game = after_draw("7s 7h 7d 8s 9s")
    assert plays(game) == {"meld 7d 7h 7s", "meld 7s 8s 9s"}
    assert plays(game, "meld 7d 7h 7s") == plays(game, "meld 7s 8s 9s") == set()


def test_melding_four_sevens_strands_the_run():
    game = after_draw("7s 7h 7d 7c 8s 9s")
    assert plays(game, "meld 7c 7d 7h 7s") == set()
    game.play("meld 7c 7d 7h")
    game.play("meld 7s 8s 9s")
    assert game.hand(0) == ["Jd"]


def test_the_player_chooses_between_a_set_and_a_run():
    game = after_draw("7c 8c Kd", ["4c 5c 6c", "7s 7h 7d"])
    assert plays(game) == {"layoff 7c set", "layoff 7c run"}
    assert plays(game, "layoff 7c run") == {"layoff 8c run"}
    assert plays(game, "layoff 7c set") == set()


def test_a_card_in_a_set_does_not_link_to_a_run():
    assert plays(after_draw("As Kd", ["2c 2d 2h 2s", "3s 4s 5s"])) == set()


def test_a_run_grows_at_either_end_or_both():
    game = after_draw("7h Jh", ["8h 9h Th"])
    assert plays(game) == {"layoff 7h run", "layoff Jh run"}
    assert plays(game, "layoff 7h run") == {"layoff Jh run"}
    assert plays(game, "layoff Jh run") == {"layoff 7h run"}


def test_going_out_by_a_meld_is_illegal_under_must_discard():
    game = after_draw("5h 6h", upcard="7h")
    game.play("meld 5h 6h 7h")
    assert game.is_over and game.scores[0] > 0
    assert moves(after_draw("5h 6h", upcard="7h", must_discard=True)) == {"discard 5h", "discard 6h"}


def test_a_play_may_not_leave_only_the_taken_card():
    assert moves(after_draw("9c", ["6c 7c 8c"], upcard="Kd")) == {"discard 9c"}


def test_unless_the_taken_card_can_then_be_laid_off():
    game = after_draw("9c", ["6c 7c 8c"], upcard="Tc")
    game.play("layoff 9c run")
    assert moves(game) == {"layoff Tc run"}


@pytest.mark.parametrize(("run", "card"), [("Qs Ks As", "2s"), ("As 2s 3s", "Ks")])
def test_no_run_turns_the_corner(run, card):
    assert plays(after_draw(card, [run], ace_high=True)) == set()
    assert plays(after_draw("Ks As 2s", ace_high=True)) == set()


@pytest.mark.parametrize(
    ("ace_high", "played_before", "score"),
    [(False, True, 34), (False, False, 68), (True, True, 48), (True, False, 96)],
)
def test_scoring(ace_high, played_before, score):
    melds = [(0 if played_before else 1, "2s 3s 4s")]
    game = after_draw("5h 6h 7h", melds, others=("Kc 5d Ah", "9c 9d"), ace_high=ace_high)
    game.play("meld 5h 6h 7h")
    game.play("discard Jd")
    second = 18 if played_before else 36
    assert game.scores == [score, 0, 0]
    assert game.hand_points == [score, second - score, -second]
    assert ("Result" in game.details) != played_before


def test_one_earlier_layoff_prevents_the_doubling():
    game = Game.from_position(Rules(), ["5s 5h 6h 7h", "Kc"], [(1, "2s 3s 4s")], "Qd", "Jd 9d Td")
    earlier = ["draw stock", "layoff 5s run", "discard Jd", "draw stock", "discard 9d"]
    for move in [*earlier, "draw stock", "meld 5h 6h 7h", "discard Td"]:
        game.play(move)
    assert game.scores == [10, 0]


def test_a_turned_pile_gives_its_oldest_card_and_keeps_its_top():
    hands = ["Ac 2c 4c 5c 6c 7c 8c 9c Tc Jc", "Qc Kc Td Jd Qd Kd"]
    runs = [(1, DECK[13:21]), (1, DECK[26:38]), (1, DECK[39:])]
    game = Game.from_position(Rules(recycle="turn"), hands, runs, "3c 9d Kh")
    assert game.stock == []
    game.play("draw stock")
    assert "3c" in game.hand(0) and game.history(1)[-1].card == "3c"
    assert (game.stock, game.discards) == (["9d"], ["Kh"])


def test_a_card_that_fits_two_runs_joins_the_older():
    game = after_draw("7c Kd", ["8c 9c Tc", "4c 5c 6c"])
    game.play("layoff 7c run")
    assert game.melds[0] == (1, ("7c", "8c", "9c", "Tc"), (0, 1, 1, 1))
    assert game.melds[1].cards == ("4c", "5c", "6c")


def test_players_with_one_card_and_only_whole_sets_never_go_out():
    sets = [(seat, DECK[seat::13]) for seat in range(4)]
    game = Game.from_position(Rules(players=4), [1] * 4, sets, "Kd")
    while not game.is_over:
        assert game.phase == "draw" or not plays(game)
        game.play(game.legal_actions()[0])
    assert (game.is_blocked, game.turn, game.scores) == (True, 200, [0] * 4)


@pytest.mark.parametrize(
    ("options", "first", "move", "why"),
    [
        ({}, [], "draw stock", "already drawn"),
        ({}, [], "discard 2h", "does not hold 2h"),
        ({}, [], "discard 9h", "9h was taken from the discard pile"),
        ({}, [], "meld Qs Ks As", "the ace is low"),
        ({}, [], "layoff 7c set", "7c fits no set"),
        ({}, ["discard 7c"], "discard 7c", "a turn starts with a draw"),
        ({"meld_before_layoff": True}, [], "layoff 7c run", "meld_before_layoff"),
        (
            {"ace_high": True, "one_meld_per_turn": True},
            ["meld 2d 3d 4d"],
            "meld Qs Ks As",
            "one_meld_per_turn",
        ),
        ({"ace_high": True}, ["meld 2d 3d 4d", "meld Qs Ks As"], "layoff 7c run", "leave only the card"),
        (
            {"ace_high": True, "must_discard": True},
            ["meld 2d 3d 4d", "layoff 7c run"],
            "meld Qs Ks As",
            "must_d",
        ),
    ],
)
def test_an_illegal_move_says_which_and_why_and_changes_nothing(options, first, move, why):
    game = after_draw("7c 2d 3d 4d Qs Ks As", ["4c 5c 6c"], upcard="9h", **options)
    for earlier in first:
        game.play(earlier)
    before = game.to_json()
    with pytest.raises(IllegalMoveError, match=f"'{move}'.*{why}"):
        game.play(move)
    assert game.to_json() == before
