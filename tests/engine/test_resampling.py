"""What a player cannot know: it shows nowhere, and `resample` deals all of it afresh and nothing else."""

from collections import Counter
from itertools import combinations, islice

import numpy as np
import pytest

from rummy_env import DECK, Game, Rules
from rummy_env.game import episode_of
from sample_games import BASIC_RULES, positions

RULES = BASIC_RULES | {"five-turn": Rules(players=5, recycle="turn", one_meld_per_turn=True)}


def in_view(game, seat):
    everyone = range(game.rules.players)
    return (
        (game.hand(seat), game.discards, game.melds, game.scores, game.details, game.history(seat)),
        [(len(game.hand(other)), game.shown(other)) for other in everyone],
        (game.player, game.phase, game.turn, len(game.stock), game.observe(seat).tobytes()),
        game.legal_actions() if seat == game.player else None,
    )


def hidden(game):
    return [game.hand(seat) for seat in range(game.rules.players)], game.stock


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_a_resample_keeps_what_was_seen_and_tells_nothing_more(rules):
    changed = total = 0
    for number, game in enumerate(islice(positions(rules, seed=3), 250)):
        seat = game.player if number % 2 else number // 2 % rules.players
        other = game.resample(seat, seed=number)
        assert in_view(other, seat) == in_view(game, seat)
        hands, stock = hidden(other)
        piles = [*hands, stock, other.discards, *(meld.cards for meld in other.melds)]
        assert sorted(card for cards in piles for card in cards) == sorted(DECK)
        # Two worlds that look alike to the seat give the very same resample, to the last byte.
        again, direct = other.resample(seat, seed=1), game.resample(seat, seed=1)
        assert episode_of(again).tables.tobytes() == episode_of(direct).tables.tobytes()
        assert episode_of(again).entries() == episode_of(direct).entries()
        changed, total = changed + (hidden(other) != hidden(game)), total + 1
    assert changed > total / 2  # Once a pile is turned over, little stays hidden.


def test_every_hidden_card_is_as_likely_in_each_hidden_place():
    game = Game(Rules(players=3), seed=0)
    worlds = [game.resample(0, seed) for seed in range(1500)]
    unseen = set(DECK) - {*game.hand(0), *game.discards}
    for cards_of, share in [(lambda world: world.hand(2), 7 / 44), (lambda world: world.stock[:5], 5 / 44)]:
        counts = Counter(card for world in worlds for card in cards_of(world))
        assert set(counts) == unseen
        assert np.abs(np.array([*counts.values()]) / len(worlds) - share).max() < 0.035


def test_a_resample_drops_the_seed_and_the_draws_of_others():
    game = Game(Rules(deals=2, max_turns=8), seed=0)
    for _ in range(6):
        game.play(game.legal_actions()[0])
    other = game.resample(0, seed=5)
    assert any(move.card for move in game.history(1) if move[1::2] == (1, "draw stock"))
    assert not any(move.card for move in other.history(1) if move[1::2] == (1, "draw stock"))
    assert f"{int(episode_of(game).table['key']) % 2**64:016x}" in game.to_json()
    assert f"{int(episode_of(game).table['key']) % 2**64:016x}" not in other.to_json()
    for world in (game, other):
        while world.hands_played == 0:
            world.play(world.legal_actions()[-1])
    assert game.hand(0) != other.hand(0)
    assert hidden(game.resample(0)) != hidden(game.resample(0))


def after_a_recycle(recycle):
    """The pile was 2c 3c 4c 5c Kc. Player 1 holds two cards from the deal and has drawn one of the four."""
    runs = [(0, DECK[13:26]), (0, DECK[26:39]), (0, DECK[39:])]
    hands = ["Ac 6c 7c", "8c 9c Tc", "Jc Qc"]
    game = Game.from_position(Rules(players=3, recycle=recycle), hands, runs, "2c 3c 4c 5c Kc", player=1)
    game.play("draw stock")
    game.play("discard 8c")
    return game


def test_resamples_are_exactly_the_worlds_that_agree_with_a_shuffled_recycle():
    game = after_a_recycle("shuffle")
    found = {frozenset(game.resample(0, seed).hand(1)) for seed in range(400)}
    dealt, recycled = combinations(["9c", "Tc", "Jc", "Qc"], 2), ["2c", "3c", "4c", "5c"]
    assert found == {frozenset([*pair, card]) for pair in dealt for card in recycled}


def test_an_earlier_recycle_is_remembered_after_a_later_one():
    game = after_a_recycle("shuffle")
    for _ in range(4):
        game.play("draw stock")
        game.play(f"discard {game.history(game.player)[-1].card}")
    assert len(game.stock) == 3  # A second recycle, of all but the card that player 1 still holds.
    (kept,) = set(game.hand(1)) - {"9c", "Tc"}
    worlds = [game.resample(0, seed) for seed in range(50)]
    assert all(kept in world.hand(1) for world in worlds)
    assert len({tuple(world.hand(1)) for world in worlds}) == 6


def test_draws_from_a_turned_pile_are_known_to_all():
    game = after_a_recycle("turn")
    worlds = [game.resample(0, seed) for seed in range(50)]
    assert game.shown(1) == ["2c"]
    assert all(world.stock == ["3c", "4c", "5c"] and "2c" in world.hand(1) for world in worlds)
    assert len({tuple(world.hand(1)) for world in worlds}) == 6
