"""Positions of Manipulation whose answers are known."""

import pytest

from manipulation_games import after, legal, position, without_a_stock
from rummy_env import Card, Game, IllegalMoveError, InputError, ManipulationRules, Rules, make_rules
from rummy_env.cards import JOKER

TWO = ManipulationRules()


@pytest.mark.parametrize(
    ("table", "hand", "playable"),
    [
        ("7s 7h 7d 7c", "8s 9s", "8s 9s"),
        ("7s 7h 7d", "7h 8s 9s", ""),
        ("3h 4h 5h 6h 7h", "5h Kd", "5h"),
        ("Qs Ks As", "2s Js", "Js"),
        ("4c 5c 6c|4d 5d 6d|4h 5h 6h", "4s 6s", "4s 6s"),
        ("5h 6h 7h Jo=8h", "Kc Kd", ""),
        ("5h 6h Jo=7h", "7h Kc Kd", "7h Kc Kd"),
        ("7s 7h 7d Jo=7c", "7c Kd", ""),
        ("5h 6h Jo=7h|7h 7s 7d 7c", "Kc Kd", "Kc Kd"),
        ("", "Jo Jo Kd", "Jo Kd"),
        ("", "Jo Kd 5c", ""),
        ("7s 7h 7d 7c", "Jo Kd", ""),
        ("5h 6h Jo=7h|8h 9h Jo=7h", "7h Kd", "7h Kd"),  # One real card releases both jokers.
        ("As 2s 3s|Js Qs Ks", "As Kd", "As"),
    ],
)
def test_what_is_playable(table, hand, playable):
    assert legal(position(table, hand, players=3), "play") == set(playable.split())


def test_the_ace_can_be_low_only():
    assert legal(position("Js Qs Ks|2h 3h 4h", "As Ah", ace_high=False), "play") == {"Ah"}


def test_a_play_must_be_completed():
    assert legal(position("4c 5c 6c 7c", "9c 8c Kd", "play 9c")) == {"play 8c"}


def test_a_released_joker_is_named_after_the_end():
    game = position("5h 6h Jo=7h", "7h Kc Kd 9s", "play Kc, play 7h, play Kd, end")
    assert (game.phase, game.player, legal(game)) == ("name", 0, {"name Kh", "name Ks"})
    game.play("name Ks")
    assert (game.player, game.melds[1].cards) == (1, ("Kc", "Kd", "Jo=Ks"))
    assert [card.face for card in game.melds[1].cards] == ["Kc", "Kd", "Ks"]


def test_two_jokers_are_named_in_turn_and_the_first_name_binds():
    game = position("", "Jo Jo Kd 2c", "play Jo, play Jo, play Kd, end", players=3)
    assert legal(game, "name") == {"Kc", "Kh", "Ks", "Jd", "Qd", "Ad"}
    assert legal(after(game, "name Qd")) == {"name Jd", "name Ad"}


def test_a_turn_has_up_to_three_draws_and_no_knock_follows_the_third():
    game = Game.from_position(TWO, ["Ac", "Kd"], stock="Ad 2c As")
    assert legal(game) == {"draw stock"}
    for _ in range(2):
        assert legal(after(game, "draw stock")) == {"draw stock", "knock"}
    game.play("draw stock")
    assert (game.player, game.turn, game.hand(0)) == (1, 1, ["Ac", "2c", "Ad", "As"])


@pytest.mark.parametrize(
    ("hand", "others", "moves", "points"),
    [
        ("7c 8c", ["Kd Jo", "2s"], "play 7c, play 8c", [87, -60, -27]),
        ("7c 2d 3s", ["Kd", "6s"], "play 7c, knock", [6, -5, -1]),
        ("2d 3s", ["Kd", "5s"], "knock", [-10, -5, 15]),  # A tie undercuts.
        ("2d 3s", ["4d", "4s"], "knock", [-11, 11, 0]),  # The first after the knocker wins.
    ],
)
def test_scores(hand, others, moves, points):
    game = position("4c 5c 6c", hand, moves, players=3, others=others)
    assert game.is_over and not game.is_blocked and game.hand_points == points
    assert game.scores == [max(won, 0) for won in points] and game.shown(1) == game.hand(1)


def test_a_round_of_passes_blocks_the_hand_and_the_lowest_wins_without_a_bonus():
    game = without_a_stock(TWO, ["Kd 7c"], [(0, "4c 5c 6c")])
    assert legal(game) == {"play 7c", "end"}
    assert not after(game, "play 7c, end, end").is_over
    assert after(game, "end").is_blocked and game.hand_points == [323, -323]  # 365 in all, 22 on the table.


def test_a_turn_that_draws_the_last_card_is_no_pass():
    game = Game.from_position(TWO, [26, 26])
    assert not after(game, "draw stock, end, end").is_over and after(game, "end").is_blocked


@pytest.mark.parametrize(
    ("players", "target", "points"),
    [(2, 35, [260, -260]), (3, 70, [520, -260, -260]), (2, 36, [35, -35])],  # 10, 25, twice 100, and a box.
)
def test_the_bonuses_of_a_match(players, target, points):
    game = position(
        "4c 5c 6c", "7c 8c", "play 7c, play 8c", players, ["Kd"] * (players - 1), target_score=target
    )
    assert game.last_hand.hand_points == points and game.is_over == (target != 36)
    assert game.is_over or (game.player, len(game.hand(0)), game.melds) == (1, 10, [])


@pytest.mark.parametrize(
    ("moves", "move", "reason"),
    [
        ("", "play 2h", "does not hold 2h"),
        ("", "play Kd", "Kd fits no meld"),
        ("", "end", "a play or a third draw"),
        ("", "knock", "the hand counts 52"),
        ("", "name 7h", "named after the end"),
        ("play 9c", "end", "in no meld yet"),
        ("play 8c", "draw stock", "no draw after a play"),
        ("play Jo, end", "name Kd", "with the joker as Kd, some cards"),
        ("play Jo, end", "end", "a joker needs its name"),
        ("play 8c, end", "knock", "starts with a draw"),
    ],
)
def test_an_illegal_move_is_told_why(moves, move, reason):
    with pytest.raises(IllegalMoveError, match=reason):
        position("4c 5c 6c 7c", "9c 8c Kd Jo", moves).play(move)


def test_moves_in_words():
    game = position("4c 5c 6c", "7c 8c Kd Jo")
    for wrong, cause in [
        ("play 7c 8c", "takes one card"),
        ("discard Kd", "Unknown move"),
        ("draw 7h", "every draw is from the stock"),
        ("play Jo=3c", "not a move like"),
        ("name the joker", "takes one card"),
    ]:
        with pytest.raises(InputError, match=cause):
            game.play(wrong)
    after(game, "Add the seven of clubs, I play the joker!, End my turn., name it 3♣, Draw a card")
    assert [move.text for move in game.history(0)[1:]] == [
        "play 7c",
        "play Jo",
        "end",
        "name 3c",
        "draw stock",
    ]


@pytest.mark.parametrize(
    ("players", "keywords", "cause"),
    [
        (3, {"hands": ["7h 7h", "7h", 1]}, "a third copy of 7h"),
        (3, {"hands": ["Jo Jo", 1, 1], "melds": [(0, "5h 6h Jo=7h")]}, "a third copy of Jo"),
        (2, {"hands": ["7h", 1], "stock": "7h"}, "more than one 7h"),
        (2, {"melds": [(0, "5h 6h 8h")]}, "does not divide into melds"),
        (2, {"melds": [(0, "Ks As 2s")]}, "does not divide into melds"),
        (2, {"melds": [(0, "5h 6h Jo=9h")]}, "does not divide into melds"),
        (2, {"melds": [(0, "5h 6h Jo")]}, "needs a name"),
        (2, {"melds": [(0, "5h 6h Jo=Jo")]}, "not a card"),
        (2, {"melds": [(0, "")]}, "has no cards"),
        (2, {"melds": ["5h 6h 7h"]}, r"\(owner, cards\)"),
        (2, {"hands": ["Jo=7h", 1]}, "only a joker on the table has a name"),
        (2, {"hands": ["", 1]}, "player 0 holds no card"),
        (2, {"hands": [50, 4]}, "only 3 cards are left"),
        (2, {"hands": [1]}, "list of 2 hands"),
        (2, {"discards": "7h"}, "no discards"),
        (2, {"player": 2}, "player must be from 0 to 1"),
    ],
)
def test_an_impossible_position_names_its_cause(players, keywords, cause):
    with pytest.raises(InputError, match=f"Impossible position: .*{cause}"):
        Game.from_position(ManipulationRules(players), **{"hands": [1] * players} | keywords)


def test_jokers_are_typed_as_people_write_them_and_in_this_game_alone():
    game = Game.from_position(ManipulationRules(3), ["JOKER", 1, 1], [(0, "9♦, jo = 10♦, Jd")])
    assert (game.hand(0), game.melds[0].cards) == ([JOKER], ("9d", "Jo=Td", "Jd"))
    for call in (lambda: Card("Jo"), lambda: Game.from_position(Rules(), ["Jo", 1], discards="2c")):
        with pytest.raises(InputError, match="not a card"):
            call()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": 6}, "players must be from 2 to 5"),
        ({"going_out_bonus": -1}, "going_out_bonus must be from 0"),
        ({"max_turns": 50}, "it needs game=rummy"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(InputError, match=cause):
        make_rules("manipulation", **options)
