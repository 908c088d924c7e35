"""Positions and score sheets whose answers were worked out from the rules."""

import warnings

import gymnasium
import pytest

from gin_games import EVERY_OPTION, finish, label, legal, mixed_moves, play
from rummy_env import Game, GinRules, IllegalMoveError, InputError, gin_rummy_v0, make_rules
from rummy_env._games.gin.scoring import score_hand
from rummy_env._games.one_deck.cardsets import card_set
from rummy_env._games.spec import record
from rummy_env.actions import KNOCK
from rummy_env.cards import parse_cards
from rummy_env.games import spec_of

MELDS = "4c 5c 6c 7d 7h 7s Th Jh Qh"
PUT_DOWN = "knock; discard Ks; meld 4c 5c 6c; meld 7d 7h 7s; meld Th Jh Qh; pass"
OTHER_MELDS = "9d Td Jd 2d 2h 2s 8s 9s Ts"


def drawn(own, other=10, upcard="Kd", card="Ks", **options):
    """Both have passed the first upcard, and player 0 has drawn `card`."""
    game = Game.from_position(GinRules(**options), [own, other], discards=upcard, stock=card)
    return play(game, "pass; pass; draw stock")


def refuses(game, move, why):
    with pytest.raises(IllegalMoveError, match=why):
        game.play(move)


def test_the_first_upcard_is_offered_to_each_and_then_the_stock_is_forced():
    game = Game(GinRules(), 0)
    for player in (0, 1):
        assert (game.player, legal(game)) == (player, {"draw discard", "pass"})
        refuses(game, "draw stock", "take the first upcard or pass")
        game.play("pass")
    assert (game.player, legal(game)) == (0, {"draw stock"})


def test_the_dealer_who_takes_the_first_upcard_has_had_a_turn():
    game = play(Game(GinRules(), 0), "pass; draw discard")
    game.play(game.legal_actions()[0])
    assert (game.player, legal(game)) == (0, {"draw stock", "draw discard"})


def test_the_card_just_taken_is_no_discard_even_for_a_knock():
    game = Game.from_position(GinRules(knock_limit=5), [f"{MELDS} Ac", 10], discards="Kd")
    game.play("draw discard")
    refuses(game, "discard Kd", "taken from the discard pile")
    refuses(game, "knock", "knock limit of 5")


@pytest.mark.parametrize(
    ("loose", "limit", "allowed"), [("Qs", 10, True), ("Qs", 9, False), ("Ac", 0, False)]
)
def test_a_knock_needs_the_limit_or_less(loose, limit, allowed):
    assert ("knock" in legal(drawn(f"{MELDS} {loose}", knock_limit=limit))) == allowed


def test_a_knock_that_breaks_the_best_melds_of_eleven_cards_is_found():
    game = drawn("2s 3s 4s 5s 2c 5c 6c 7c 8c 5d", card="2h", knock_limit=0)
    assert legal(play(game, "knock")) == {"discard 5d"}


def test_only_melds_that_keep_the_limit_in_reach_are_legal():
    game = play(drawn("6s 7s 8s 6c 7c 8c 8d Ah 2h 3h"), "knock; discard Ks")
    assert legal(game) == {"meld 6s 7s 8s", "meld 6c 7c 8c", "meld Ah 2h 3h"}
    refuses(game, "meld 8c 8d 8s", "cannot get down")
    refuses(game, "pass", "56 points are not yet melded")


def test_the_ace_is_low():
    assert "knock" not in legal(drawn("4c 5c 6c 7d 7h 7s Qh Kh Ah 2d"))


@pytest.mark.parametrize(
    ("loose", "other", "options", "scores", "result"),
    [
        ("3d", "Kc", {}, [7, 0], "a knock, with deadwood 3 to 10"),
        ("3d", "3h", {}, [0, 25], "an undercut, with deadwood 3 to 3"),
        ("5d", "Ah", {}, [0, 29], "an undercut, with deadwood 1 to 5"),
        ("5d", "Ah", {"undercut_bonus": 10}, [0, 14], "an undercut"),
        ("5d", "Kh", {}, [0, 30], "an undercut, with deadwood 0 to 5"),  # Kh is laid off.
        ("3c", "Kh", {}, [35, 0], "gin, with deadwood 0 to 10"),  # But not against gin.
        ("3c", "Qd", {}, [25, 0], "gin, with deadwood 0 to 0"),
        ("3c", "Kc", {"gin_bonus": 20}, [30, 0], "gin"),
    ],
)
def test_worked_hands(loose, other, options, scores, result):
    game = finish(drawn(f"{MELDS} {loose}", f"{OTHER_MELDS} {other}", **options))
    assert game.scores == scores
    assert result in game.details["Result"]


def test_what_is_not_put_down_is_deadwood():
    game = play(drawn(f"{MELDS} 3c", f"{OTHER_MELDS} Kc"), PUT_DOWN)  # The 3c would have made gin.
    assert play(game, "meld 9d Td Jd; meld 8s 9s Ts; pass").scores == [16 - 3, 0]


def test_a_layoff_has_one_target_and_runs_grow_without_limit():
    game = play(drawn(f"{MELDS} Ad", "7c 8c 9c Tc 3c 2c Ac 2d 4d 6s"), PUT_DOWN)
    assert "layoff 8c run" not in legal(play(game.copy(), "layoff 7c set"))
    play(game, ";".join(f"layoff {card} run" for card in parse_cards("7c 8c 9c Tc 3c 2c Ac")))
    assert len(game.melds[0].cards) == 10


def test_the_defender_melds_and_lays_off_in_any_order_but_only_on_the_knocker():
    game = play(drawn(f"{MELDS} Ad", "9d Td Jd Qd 2d 2h 2s 3c Kh 5s"), PUT_DOWN)
    play(game, "meld 9d Td Jd; layoff 3c run; meld 2d 2h 2s; layoff Kh run")
    refuses(game, "layoff Qd run", "fits no run of the knocker")


def near_the_wall(**options):
    rules, hands = GinRules(**options), [f"{MELDS} Ad", f"{OTHER_MELDS} Kc"]
    rest = Game.from_position(rules, hands, discards="Ks").stock
    game = Game.from_position(rules, hands, discards=rest[2:], stock=["Ks", *rest[:2]])
    return play(game, "draw stock")


def test_at_two_stock_cards_a_discard_blocks_and_a_knock_scores():
    game = play(near_the_wall(), "discard Ks")
    assert (game.is_over, game.is_blocked, game.scores) == (True, True, [0, 0])
    assert finish(near_the_wall()).scores == [9, 0]


def test_the_winner_deals_and_after_a_blocked_hand_the_same_player():
    assert finish(near_the_wall(deals=2)).player == 1
    assert play(near_the_wall(deals=2), "discard Ks").player == 0


@pytest.mark.parametrize(("upcard", "limit"), [("Ah", "gin only"), ("2c", "2"), ("9c", "9"), ("Kd", "10")])
def test_oklahoma_takes_the_limit_from_the_first_upcard(upcard, limit):
    game = drawn(f"{MELDS} 3d", upcard=upcard, oklahoma=True)
    assert game.details["Knock limit"] == limit
    assert ("knock" in legal(game)) == (upcard in ("9c", "Kd"))


@pytest.mark.parametrize(
    ("loose", "other", "upcard", "scores"),
    [
        ("3d", "Kc", "5h", [7, 0]),
        ("3d", "Kc", "5s", [14, 0]),
        ("3c", "Kc", "As", [70, 0]),
        ("3d", "Ah", "5s", [0, 54]),
    ],
)
def test_a_spade_upcard_doubles_the_hand_with_its_bonus(loose, other, upcard, scores):
    hands = f"{MELDS} {loose}", f"{OTHER_MELDS} {other}"
    assert finish(drawn(*hands, upcard, oklahoma=True, spades_double=True)).scores == scores


def sheet(rules, *hands):
    """The table after these hands, each a winner and the cards by which they won."""
    table = record(spec_of(rules).new_tables(rules, 1))
    for winner, cards in hands:
        assert not table.over
        table.knocker = winner
        table.hands[winner], table.hands[1 - winner] = (
            card_set(parse_cards(c)) for c in ("Ac", f"Ad {cards}")
        )
        score_hand(table)
    return table


TEN, THIRTY, SIXTY = "Kc", "Kc Kd Qh", "Kc Kd Qh Qs Jc Jd"


def test_a_game_adds_its_bonus_and_both_players_boxes():
    table = sheet(GinRules(target_score=100), (0, SIXTY), (1, THIRTY), (0, THIRTY), (0, TEN))
    assert table.over
    assert table.scores[:2].tolist() == [100 + 100 + 3 * 25, 30 + 25]


def test_a_shutout_doubles_the_game_bonus_alone():
    assert sheet(GinRules(target_score=100), (1, SIXTY), (1, SIXTY)).scores[:2].tolist() == [
        0,
        120 + 200 + 50,
    ]


def test_a_hand_won_for_no_points_earns_its_box_but_ends_no_shutout():
    tie = (0, "")  # Player 0 knocks, and equal deadwood is player 1's undercut.
    table = sheet(GinRules(target_score=100, undercut_bonus=0), tie, (0, SIXTY), (0, SIXTY))
    assert table.scores[:2].tolist() == [120 + 200 + 2 * 25, 25]


def test_bonuses_do_not_count_towards_the_target_and_an_unfinished_game_has_none():
    table = sheet(GinRules(target_score=100, deals=3), (0, SIXTY), (0, THIRTY), (1, TEN))
    assert table.over
    assert table.scores[:2].tolist() == [90, 10]


def test_hollywood_scores_each_win_in_one_more_game_and_closes_games_one_by_one():
    rules = GinRules(hollywood=True, target_score=100)
    hands = [(0, THIRTY), (1, TEN), (0, SIXTY), (0, TEN), (1, THIRTY), (0, THIRTY), (1, SIXTY), (0, SIXTY)]
    table = sheet(rules, *hands[:4])
    assert (table.games_closed, table.game_points.tolist()) == (1, [[100, 70, 10], [10, 0, 0]])
    table = sheet(rules, *hands)
    assert table.over
    assert table.game_points.tolist() == [[100, 100, 100], [10, 30, 60]]
    assert table.scores[:2].tolist() == [3 * (100 + 100 + 3 * 25), 10 + 30 + 60 + 3 * 25]


def test_in_hollywood_a_late_first_win_starts_in_the_first_open_game():
    table = sheet(GinRules(hollywood=True, target_score=100), (0, SIXTY), (0, SIXTY), (1, TEN))
    assert table.game_points.tolist() == [[120, 60, 0], [0, 10, 0]]
    assert table.scores[:2].tolist() == [120 + 200 + 50 + 60, 10]


def test_one_hollywood_hand_can_close_all_three_games():
    table = sheet(GinRules(hollywood=True, target_score=50), (0, TEN), (0, TEN), (0, SIXTY))
    assert table.over
    assert table.scores[:2].tolist() == [80 + 70 + 60 + 3 * 200 + 6 * 25, 0]


def test_a_typed_position_is_at_the_offer_only_with_one_discard():
    assert Game.from_position(GinRules(), [10, 10], discards="Kd", player=1).phase == "offer"
    game = Game.from_position(GinRules(oklahoma=True), [10, 10], discards="4h Kd", player=1)
    assert (game.player, game.phase, game.details["Knock limit"]) == (1, "draw", "4")


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ({"hands": [MELDS, 10]}, "player 0 has 9 cards, not 10"),
        ({"hands": [f"{MELDS} Ac Ad", 10]}, "player 0 has 11 cards"),
        ({"hands": [10, 10, 10]}, "a list of 2 hands"),
        ({"hands": [7, 10], "melds": [(0, "4c 5c 6c")]}, "nobody has knocked"),
        ({"discards": ""}, "discard pile is empty"),
        ({"discards": [rank + suit for rank in "A23456789T" for suit in "cdh"]}, "stock needs 3 cards"),
        ({"stock": "Kd"}, "more than one Kd"),
    ],
)
def test_impossible_positions_name_their_cause(position, cause):
    with pytest.raises(InputError, match=cause):
        Game.from_position(GinRules(), **{"hands": [10, 10], "discards": "Kd"} | position)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"knock_limit": 11}, "knock_limit"),
        ({"knock_limit": -1}, "knock_limit"),
        ({"knock_limit": True}, "knock_limit"),
        ({"gin_bonus": 1001}, "gin_bonus"),
        ({"undercut_bonus": float("nan")}, "undercut_bonus"),
        ({"box_bonus": -1}, "box_bonus"),
        ({"game_bonus": "100"}, "game_bonus"),
        ({"players": 3}, "must be 2 in Gin"),
        ({"oklahoma": "yes"}, "oklahoma"),
        ({"oklahoma": True, "knock_limit": 5}, "first upcard sets the knock limit"),
        ({"hollywood": True}, "give a target_score"),
        ({"max_turns": 1}, "max_turns"),
        ({"oklahomo": True}, "oklahoma"),
        ({"ace_high": True}, "ace_high"),
    ],
    ids=str,
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        make_rules("gin", **options)


def test_an_illegal_action_forfeits_three_in_a_single_deal():
    env = gin_rummy_v0.env()
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeited"):
        env.step(KNOCK)
    assert env.rewards == {"player_0": -3, "player_1": 3}
    assert all(env.terminations.values())


@pytest.mark.parametrize("rules", EVERY_OPTION, ids=label)
def test_a_forfeit_costs_more_than_legal_play(rules):
    env = gymnasium.make("rummy_env:GinRummy-v0", rules=rules, seat=0, disable_env_checker=True)
    env.reset(seed=0)
    with warnings.catch_warnings(action="ignore"):
        _, reward, terminated, _, info = env.step(KNOCK)
    assert terminated
    assert info["illegal_action"]
    game = Game(rules, 1)
    for action in mixed_moves(game, 1):
        game.play(action)
    assert -100 * reward > max(game.scores)


def test_the_worst_hand_costs_less_than_a_forfeit():
    rules = {
        "spades_double": True,
        "gin_bonus": 1000,
        "target_score": 1,
        "box_bonus": 1000,
        "game_bonus": 1000,
    }
    game = drawn("Ac 2c 3c 4c 5c 6c 7c Ad 2d 3d", "Kc Kd Qh Qs Jc Jd Th Ts Kh 9c", "5s", **rules)
    play(game, "knock; discard Ks; meld Ac 2c 3c 4c 5c 6c 7c; meld Ad 2d 3d; pass; pass")
    assert game.scores == [2 * (99 + 1000) + 1000 + 2000, 0]
    assert game.scores[0] < spec_of(game.rules).forfeit_points(game.rules)


@pytest.mark.parametrize("bonus", ["gin_bonus", "undercut_bonus"])
def test_a_forfeit_costs_more_than_the_boxes_of_hands_won_for_no_points(bonus):
    rules = GinRules(target_score=5, deals=400, box_bonus=1000, **{bonus: 0})
    assert spec_of(rules).forfeit_points(rules) > 400 * 1000
    usual = GinRules(target_score=100)
    assert spec_of(usual).forfeit_points(usual) == (100 + 250) + 100 * 25 + 2 * 100
