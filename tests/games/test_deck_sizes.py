"""`ranks`, `suits` and `hand_size`, in every tool. The tests of agreement check their rules."""

import json
import pickle
import re
from dataclasses import replace
from itertools import product

import gymnasium
import numpy as np
import pytest

from rummy_env import DECK, Batch, Game, GinRules, InputError, Rules, make_rules, observation_slices
from rummy_env.games import spec_of
from rummy_env.records import Record
from rummy_env.render import render_prompt
from sample_games import SMALL_RULES, played, positions

for_small_rules = pytest.mark.parametrize("rules", SMALL_RULES.values(), ids=SMALL_RULES)


def absent(rules):
    return np.array([card.rank >= rules.ranks or card.suit >= rules.suits for card in DECK])


@for_small_rules
@pytest.mark.parametrize("encoding", ["plain", "cards", "ranked"])
def test_shapes_stay_and_absent_cards_are_nowhere(rules, encoding):
    batch, parts = Batch(rules, 16, encoding=encoding), observation_slices(rules, encoding)
    assert parts == observation_slices(type(rules)(players=rules.players), encoding)
    moves = [any(absent(rules)[card.id] for card in move.cards) for move in spec_of(rules).actions]
    for _ in range(60):
        step = batch.step(batch.sample())
        assert encoding == "ranked" or not step.masks[:, moves].any()
        for part in parts.values() if encoding == "plain" else ():
            if (part.stop - part.start) % 52 == 0:
                assert not step.observations[:, part].reshape(-1, 52)[:, absent(rules)].any()
        if encoding == "cards":
            assert not np.isin(step.observations[:, parts["card_ids"]], np.flatnonzero(absent(rules))).any()


@pytest.mark.parametrize("game", ["rummy", "gin"])
def test_every_size_is_refused_with_sizes_that_do_or_else_plays_with_every_bot(game):
    for ranks, suits, hand_size in product((1, 2, 3, 5, 13), range(1, 5), (1, 2, 3, 6, None)):
        sizes = {"ranks": ranks, "suits": suits, "hand_size": hand_size, "max_turns": 12}
        try:
            rules = make_rules(game, **sizes)
        except InputError as error:
            for remedy in str(error).partition(". Use ")[2].split(", or "):
                make_rules(game, **sizes | {name: int(n) for name, n in re.findall(r"(\w+)=(\d+)", remedy)})
            continue
        batch = Batch(rules, 4)
        for bot in spec_of(rules).bots[:3] * 6:
            batch.step(batch.ask(bot))  # It raises on an illegal move.


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            {"ranks": 3, "suits": 3},
            "9 cards.* need 22. Use hand_size=3 or less, or ranks=8 or more with",
        ),
        ({"game": "gin", "ranks": 3, "suits": 3, "hand_size": 3}, "need 10. Use hand_size=2 or less"),
        ({"players": 6, "hand_size": 10}, "need 62. Use hand_size=8 or less$"),
        ({"players": 6, "hand_size": 10, "ranks": 1}, "a smaller hand_size with more ranks"),
        ({"hand_size": 11}, "hand_size must be from 1 to 10"),
        ({"hand_size": 0}, "hand_size must be from 1 to 10"),
        ({"ranks": 14}, "ranks must be from 1 to 13"),
        ({"suits": True}, "suits must be a whole number"),
        ({"game": "manipulation", "ranks": 5}, "ranks is an option of Rules and GinRules"),
    ],
)
def test_bad_sizes_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        make_rules(**options)


@for_small_rules
def test_resampling_deals_the_deck_and_keeps_the_view(rules):
    for game in positions(rules):
        world = game.resample(0, seed=game.turn)
        hands = [card for seat in range(rules.players) for card in world.hand(seat)]
        melded = [card for meld in world.melds for card in meld.cards]
        cards = sorted(card.id for card in (*hands, *melded, *world.stock, *world.discards))
        assert cards == np.flatnonzero(~absent(rules)).tolist()
        assert (world.observe(0) == game.observe(0)).all()


def test_a_typed_position_deals_the_rest_of_the_deck_and_refuses_other_cards():
    rules = Rules(ranks=3, suits=3, hand_size=3)
    game = Game.from_position(rules, ["Ac 2c 3c", 3], discards="Ad")
    assert sorted([*game.hand(1), *game.stock]) == ["2d", "2h", "3d", "3h", "Ah"]
    with pytest.raises(InputError, match="the deck has no 4c As"):
        Game.from_position(rules, ["As 2c 4c", 3], discards="Ad")
    with pytest.raises(InputError, match="holds 4 cards, but at most 3"):
        Game.from_position(rules, ["Ac 2c 3c 2d", 2], discards="Ad")


def test_a_saved_game_with_an_absent_card_is_refused():
    document = json.loads(Game(SMALL_RULES["small"], 0).to_json())
    document["start"]["passed"][0] = "Ks"
    with pytest.raises(InputError, match="the deck has no Ks"):
        Game.from_json(json.dumps(document))


@for_small_rules
def test_records_pickles_and_gymnasium_specs_keep_the_sizes(rules, tmp_path):
    game = played(rules, 10**6)
    Record(game).save(tmp_path / "hand.json")
    assert Record.load(tmp_path / "hand.json").end().to_json() == game.to_json()
    batch = pickle.loads(pickle.dumps(Batch(rules, 2)))
    assert batch.game(0).stock == Game(rules, 0).stock
    spec = gymnasium.make("rummy_env:Rummy-v0", rules=rules).spec
    assert gymnasium.make(type(spec).from_json(spec.to_json())).unwrapped.rules == rules


def test_sizes_at_their_defaults_change_no_stored_rules():
    assert not {"ranks", "suits", "hand_size"} & (Rules().to_dict().keys() | GinRules().to_dict().keys())
    assert replace(GinRules(), hand_size=7).to_dict() == GinRules().to_dict() | {"hand_size": 7}


def test_a_prompt_names_the_deck():
    prompt = render_prompt(Game(SMALL_RULES["small-gin"], 0))
    assert "dealt 5 of 21 cards. The deck has the ranks A to 7, in clubs, diamonds and hearts." in prompt
