"""What only saved games of Manipulation have. `tests/engine/test_saved_games.py` covers every game."""

import json
from pathlib import Path

import pytest

from manipulation_games import arrangement, legal, position, reopened
from rummy_env import Game, InputError, ManipulationRules
from rummy_env.cards import DECK
from rummy_env.records import Record

SAMPLES = Path(__file__).parents[1] / "samples"


def test_the_samples_open():
    game = Game.from_json((SAMPLES / "manipulation-game-v1.json").read_bytes())
    assert (game.rules, game.history(0)[0].card) == (ManipulationRules(players=3, target_score=150), "Jo")
    assert arrangement(game).startswith("5h 6h 7h") and legal(game) == {"name Kh", "name Ks"}
    record = Record.load(SAMPLES / "manipulation-record-v1.json")
    assert record.end().is_over and (record.names, record.end().scores) == (
        ("expert-v0", "greedy-v0"),
        [64, 0],
    )


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"hands": ["Kc Kd"]}, "hands needs 2 entries"),
        ({"hands": ["Kc", "2s 3s"]}, "missing: Kd"),
        ({"hands": ["Kc Kd Kd", "2s 3s"]}, "more than one Kd"),
        ({"hands": ["Kc Kd", 7]}, "not a row of cards"),
        ({"hands": ["Kc Kd 2s 3s", ""]}, "player 1 holds no card"),
        ({"hands": ["Kc 2s", "Kd 3s"], "phase": 0}, "draws or plays is not 0"),
        ({"typed_melds": [[2, "5h 6h Jo=7h"]]}, "owner of a typed meld must be"),
        ({"typed_melds": [[0, "5h 6h Jo"]]}, "needs a name"),
        ({"typed_melds": 3}, "typed_melds is not a list"),
        ({"played": [[0, "7h", "7h ?"]] * 200}, "played is not a list of up to 106"),
        ({"played": [[0, "7h Kc", "7h ?"]]}, "not a card"),
        ({"played": [[0, "7h", "7h"]]}, "names are not 2 cards"),
        ({"joker_names": "? Kd"}, "not on the table has a name"),
        ({"joker_names": "Jo ?"}, "not a card"),
        ({"joker_names": "2c ?"}, "no legal move"),
        ({"joker_names": "2c ?", "plays": 0}, "does not divide"),
        ({"joker_names": "8h ?", "phase": 2}, "no joker to name"),
        ({"plays": 0}, "has no name"),
        ({"plays": 2}, "not on the table"),
        ({"draws": 0}, "but draws is 0"),
        ({"draws": 3}, "draws must be"),
        ({"passes": 1}, "too many passes"),
        ({"knocker": 0}, "knocker does not agree"),
        ({"winner": 1}, "winner does not agree"),
        ({"over": True, "hand_over": True, "knocker": 0}, "above the knock limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_position_names_its_cause(damage, cause):
    with pytest.raises(InputError, match=cause):
        reopened(position("5h 6h Jo=7h", "7h Kc Kd", "play 7h", others=["2s 3s"]), **damage)


def test_an_earlier_move_cannot_have_drawn_a_named_joker():
    document = json.loads(position("", "2c Jo").resample(0, 0).to_json())
    assert Game.from_json(json.dumps(document)).history(0)[0].card == "Jo"
    document["earlier_moves"][0][3] = "Jo=7h"
    with pytest.raises(InputError, match="cannot be drawn"):
        Game.from_json(json.dumps(document))


def test_typed_melds_must_divide_even_where_the_turn_could_mend_them():
    game = position("3c 4c 5c", "6c 7c Kd", "play 6c", others=["2s 3s"])
    with pytest.raises(InputError, match="typed melds do not divide"):
        reopened(game, typed_melds=[[0, "3c 5c"]], hands=["4c 7c Kd", "2s 3s"])


def test_resampling_with_no_stock_leaves_the_mover_its_cards():
    rest = [card for card in DECK if card not in ("4c", "5c", "6c", "8c", "7c", "Kd", "2s")]
    game = Game.from_position(ManipulationRules(), ["7c 8c Kd 2s", [*rest, "Jo"]], melds=[(0, "4c 5c 6c")])
    game.play("play 8c")
    assert all(game.resample(1, seed).hand(0) == game.hand(0) for seed in range(8))
