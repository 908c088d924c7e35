"""`Game`, `Rules`, and the text forms of cards and moves."""

import copy
import pickle
from dataclasses import fields

import numpy as np
import pytest

from reference_rummy import DECK as PLAIN_DECK
from reference_rummy import melds_in
from rummy_env import DECK, Card, Game, GinRules, IllegalMoveError, InputError, Rules, actions, make_rules
from rummy_env._support.seeds import derive_seed
from rummy_env.actions import ACTIONS
from sample_games import bot_move, for_all_rules, for_every_game, played

CLONES = {
    "copy": Game.copy,
    "copy.copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda game: pickle.loads(pickle.dumps(game)),
    "json": lambda game: Game.from_json(game.to_json()),
}


def test_the_deck_s_order_is_each_card_s_id():
    assert list(DECK) == PLAIN_DECK and [card.id for card in DECK] == list(range(52))
    assert (Card("Td").rank, Card("Td").suit) == (9, 1)
    assert pickle.loads(pickle.dumps(DECK[5])).id == 5


def test_the_blocks_of_actions():
    texts = [str(action) for action in ACTIONS]
    assert len(texts) == len(set(texts)) == 511
    assert texts[actions.DRAW] == [texts[actions.DRAW_STOCK], texts[actions.DRAW_DISCARD]]
    assert texts[actions.DRAW] == ["draw stock", "draw discard"]
    melds = [f"meld {' '.join(meld)}" for meld in melds_in(PLAIN_DECK, ace_high=True) if len(meld) <= 11]
    assert sorted(texts[actions.MELD]) == sorted(melds) and len(melds) == 353
    assert texts[actions.LAYOFF_SET] == [f"layoff {card} set" for card in DECK]
    assert texts[actions.LAYOFF_RUN] == [f"layoff {card} run" for card in DECK]
    assert texts[actions.LAYOFF] == texts[actions.LAYOFF_SET] + texts[actions.LAYOFF_RUN]
    assert texts[actions.DISCARD] == [f"discard {card}" for card in DECK]
    assert [ACTIONS.parse(text) for text in texts] == list(range(511))


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        ("DISCARD 10d", "discard Td"),
        ("meld 7♥, 7c,7D", "meld 7c 7d 7h"),
        ("  meld aS kS\tqs\r\n", "meld Qs Ks As"),
        ("Layoff 7♣\ufe0f RUN", "layoff 7c run"),
    ],
)
def test_moves_as_people_type_them(typed, move):
    assert Game().describe(ACTIONS.parse(typed)) == move


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "Unknown move"),
        ("discrad Kd", "Did you mean 'discard'"),
        ("discard 1x", "'1x' is not a card"),
        ("draw", "like 'draw stock'"),
        ("layoff 7c stock", "like 'layoff 7c set'"),
        ("meld Ks As 2s", "neither a set nor a run"),
        ("meld 7c 7c 7d 7h", "neither a set nor a run"),
        ("knock", "Unknown move"),
    ],
)
def test_a_malformed_move_is_another_error_than_an_illegal_one(typed, cause):
    with pytest.raises(InputError, match=cause) as caught:
        Game().play(typed)
    assert not isinstance(caught.value, IllegalMoveError)


@for_every_game
@pytest.mark.parametrize(
    "action",
    [-1, 513, 2**64, 10**5000, 1.0, float("nan"), True, np.True_, np.float32(1), None, [1], b"1"],
    ids=type,
)
def test_what_is_no_action_is_refused(rules, action):
    game = Game(rules, seed=0)
    with pytest.raises(IllegalMoveError, match=r"out of range|whole number"):
        game.play(action)
    assert game.history(0) == []


@pytest.mark.parametrize("action", [np.int8(1), np.uint64(1), np.array(1), np.array([1])], ids=repr)
def test_numpy_s_integers_are_actions(action):
    game = Game(seed=0)
    game.play(action)
    assert game.history(0)[0].text == "draw discard"


@for_all_rules
def test_a_move_after_the_end_is_refused(rules):
    game = played(rules, 10**6)
    assert game.is_over and game.legal_actions() == [] and issubclass(IllegalMoveError, ValueError)
    with pytest.raises(IllegalMoveError, match="the game is over"):
        game.play(0)


def test_history_has_the_cards_that_the_player_saw():
    game = Game.from_position(Rules(), ["2c 5d", "9h Js"], [], "Kh", "3s")
    for move in ("draw stock", "discard 2c", "draw discard"):
        game.play(move)
    assert game.history(0) == [
        (0, 0, 0, "draw stock", "3s"),
        (0, 0, 460, "discard 2c", None),
        (0, 1, 1, "draw discard", "2c"),
    ]
    assert [move.card for move in game.history(1)] == [None, None, "2c"]


@for_all_rules
@pytest.mark.parametrize("clone", CLONES.values(), ids=CLONES)
def test_a_copy_is_exact_and_independent(rules, clone):
    game = played(rules, 15)
    before, other = game.to_json(), clone(game)
    moves = []
    while not other.is_over:
        moves.append(bot_move(other, "random" if len(moves) < 100 else "greedy"))
        other.play(moves[-1])
    assert game.to_json() == before
    for move in moves:
        game.play(move)
    assert game.to_json() == other.to_json() == clone(game).to_json()
    assert clone(game).last_hand.hand_points == game.hand_points


def test_seeds():
    seeds = [0, 1, 2**32, 2**64, 2**64 + 1, 10**5000, None, None]
    seeds += [derive_seed(0, purpose) for purpose in ("one", "another")]
    assert len({tuple(Game(seed=seed).stock) for seed in seeds}) == len(seeds)
    assert Game(seed=np.uint8(7)).stock == Game(seed=7).stock
    for seed in (-1, 1.0, True, "1"):
        with pytest.raises(InputError, match="seed must be"):
            Game(seed=seed)


@pytest.mark.parametrize("player", [-1, 2, 0.0, True, None])
def test_a_player_must_have_a_seat(player):
    game = Game()
    for method in (game.hand, game.shown, game.observe, game.history, game.resample):
        with pytest.raises(InputError, match="player must be"):
            method(player)


def test_a_typed_position():
    def typed(seed):
        return Game.from_position(Rules(), ["7c 8c Kd", 7], [(1, "6c 4c 5c")], "3c Kh", "2d 2h", 1, seed)

    game = typed(seed=0)
    assert (game.hand(0), len(game.hand(1)), game.player, game.phase) == (["7c", "8c", "Kd"], 7, 1, "draw")
    assert (game.discards, game.stock[:2], len(game.stock)) == (["3c", "Kh"], ["2d", "2h"], 37)
    assert (game.melds[0].owner, game.melds[0].cards) == (1, ("4c", "5c", "6c"))
    assert typed(seed=0).to_json() == game.to_json()
    assert typed(seed=1).stock != game.stock and typed(seed=1).hand(1) != game.hand(1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hands": ["7c"]}, "list of 2 hands"),
        ({"hands": "7c"}, "list of 2 hands"),
        ({"hands": ["", 3]}, "player 0 holds no card"),
        ({"hands": [DECK[:11], 3]}, "holds 11 cards, but at most 10"),
        ({"hands": ["7c", 11]}, "from 1 to 10"),
        ({"hands": ["7c", 2.0]}, "whole number"),
        ({"hands": ["7c 7c", 3]}, "more than one 7c"),
        ({"hands": ["7x", 3]}, "'7x' is not a card"),
        ({"hands": [[7], 3]}, "7 is not a card"),
        ({"stock": "7c"}, "more than one 7c"),
        ({"stock": 5}, "Expected cards"),
        ({"discards": ""}, "discard pile is empty"),
        ({"player": 2}, "from 0 to 1"),
        ({"melds": "2d 3d 4d"}, "list of .owner, cards."),
        ({"melds": ["2d 3d 4d"]}, "a meld is .owner, cards."),
        ({"melds": [(2, "2d 3d 4d")]}, "owner must be from 0 to 1"),
        ({"melds": [(0, "2d 3d")]}, "neither a set nor a run"),
        ({"melds": [(0, "2d 3d 4h")]}, "neither a set nor a run"),
        ({"melds": [(0, "Qd Kd Ad")]}, "neither a set nor a run"),
        ({"melds": [(0, "Kd Ad 2d")], "rules": Rules(ace_high=True)}, "neither a set nor a run"),
        (
            {"melds": [(0, DECK[13:26]), (0, DECK[26:39]), (0, DECK[39:51])], "hands": [3, 10]},
            "at least 2 cards between them",
        ),
        (
            {"melds": [(0, DECK[13:26]), (0, DECK[26:39]), (0, DECK[39:51])], "hands": [4, 10]},
            "only 9 are left",
        ),
    ],
)
def test_an_impossible_position_is_named(change, cause):
    with pytest.raises(InputError, match=f"^Impossible position: .*{cause}"):
        Game.from_position(**{"rules": Rules(), "hands": ["7c", 3], "discards": "Ks"} | change)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"player": 3}, "Unknown option 'player'. Did you mean 'players'"),
        ({"game": "gin", "jokers": 2}, "Unknown option 'jokers'. Known: knock_limit"),
        (
            {"game": "gin", "ace_high": True},
            "of Rules and ManipulationRules: it needs game=rummy or",
        ),
        ({"game": "gim"}, "Did you mean 'gin'"),
        ({"players": 1}, "from 2 to 6"),
        ({"players": 7}, "from 2 to 6"),
        ({"recycle": "shufle"}, "Did you mean 'shuffle'"),
        ({"target_score": 0}, "from 1 to 100,000"),
        ({"target_score": 100_001}, "from 1 to 100,000"),
        ({"deals": 0}, "from 1 to 10,000"),
        ({"deals": 10_001}, "from 1 to 10,000"),
        ({"players": 5, "max_turns": 4}, "from 5 to 10,000"),
        ({"max_turns": 10_001}, "from 2 to 10,000"),
        ({"max_turns": None}, "whole number"),
        ({"ace_high": 1}, "true or false"),
        ({"deals": True}, "whole number"),
    ],
)
def test_bad_rules_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        make_rules(**options)


@pytest.mark.parametrize("kind", [Rules, GinRules])
@pytest.mark.parametrize("value", ["2", 2.0, float("nan"), [2], -1, 10**5000], ids=type)
def test_every_option_refuses_a_wrong_value_by_name(kind, value):
    for field in fields(kind):
        with pytest.raises(InputError, match=field.name):
            kind(**{field.name: value})


def test_rules_are_plain_values():
    rules = Rules(players=np.int64(3), ace_high=np.True_, recycle=np.str_("turn"), deals=4)
    assert {type(value) for value in rules.to_dict().values()} == {str, int, bool, type(None)}
    assert make_rules(**rules.to_dict()) == pickle.loads(pickle.dumps(rules)) == rules
    assert len({rules, copy.deepcopy(rules)}) == 1
    assert [Rules(**options).is_match for options in ({}, {"deals": 2}, {"target_score": 5})] == [0, 1, 1]
