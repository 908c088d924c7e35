"""Manipulation's compiled code at its extremes. These also run with bounds checks."""

import random
from collections import Counter

import numpy as np
import pytest

from manipulation_games import after, legal, position, without_a_stock
from manipulation_reference import FACES, solve
from rummy_env import Game, ManipulationRules
from rummy_env._games.manipulation import questions, solver
from rummy_env._jit.compiling import kernel
from rummy_env.cards import DECK, JOKER
from sample_games import quick_among

# A table from random play on which naming two jokers is a long search.
CROWDED = (
    "Ac Ac 2c 3c 3c 4c 4c 5c 5c 6c 7c 8c 8c 9c 9c Jc Qc Ad 2d 2d 3d 3d 4d 5d 5d 6d 6d 7d 7d 8d 8d 9d Td Td "
    "Jd Ah Ah 2h 2h 3h 4h 4h 5h 5h 7h 7h 8h 8h 9h 9h Th Th Jh Jh Qh Kh As 2s 2s 3s 3s 4s 4s 5s 5s 6s 6s 7s "
    "7s 8s 8s 9s 9s Ts Ts Js Ks"
)


def test_a_search_that_overflows_its_memory_is_still_right():
    searches = np.zeros(1, solver.SEARCHES.dtype)
    search, cards = searches.view(np.recarray)[0], CROWDED.split()
    questions.pose(search, [cards.count(face) for face in FACES], 2, True)
    search.memory, search.remembered = 128, -(10**9)  # So it never grows.
    names, everything = 0, 2**52 - 1
    while names != everything and kernel(solver.find)(searches[0], 0, everything & ~names, 0):
        names |= int(search.names)
    assert search.remembered + 10**9 > 4 * search.memory
    assert [bool(names >> n & 1) for n in range(52)] == [solve([*cards, "Jo", f]) is not None for f in FACES]
    assert searches.itemsize < 2**19  # The bound that the docs state.


def test_a_hand_of_all_but_two_cards_plays_them_all():
    game = Game.from_position(ManipulationRules(3), [[*DECK, *DECK[2:], JOKER, JOKER], 1, 1])
    assert len(legal(game, "play")) == 53
    chance = random.Random(0)
    while plays := sorted(legal(game, "play")):
        game.play(f"play {chance.choice(plays)}")
    assert sum(len(meld.cards) for meld in game.melds) == 104 - len(game.hand(0)) > 100


@pytest.mark.parametrize("players", quick_among(range(2, 6), (2, 5)))
def test_every_world_has_the_whole_deck_and_no_dead_end(players):
    game, chance = Game(ManipulationRules(players), players), random.Random(0)
    deck = Counter([*DECK, JOKER] * (1 + (players > 2)))
    while not game.is_over:
        seat = chance.randrange(players)
        world = game.resample(seat, chance.randrange(99))
        assert world.legal_actions() and (world.observe(seat) == game.observe(seat)).all()
        assert [len(world.hand(s)) for s in range(players)] == [len(game.hand(s)) for s in range(players)]
        assert cards_off_the_table(world) == cards_off_the_table(game) <= deck
        game.play(chance.choice(game.legal_actions()))
    assert game.resample(0).hand(1) == game.hand(1)  # All hands have been counted, face up.


def cards_off_the_table(game):
    return Counter(game.stock + [card for seat in range(game.rules.players) for card in game.hand(seat)])


def test_a_rival_in_mid_play_is_dealt_a_way_to_finish_it():
    """Two cards are loose and the hand has two more, so few hands will do."""
    game = position("", "2c 4c 3c 5c", "play 2c, play 5c")
    hands = {" ".join(game.resample(1, seed).hand(0)) for seed in range(40)}
    assert hands == {"3c 4c", "3c Jo", "4c Jo"}
    twin = game.resample(1, 1)
    assert game.resample(1, 7).to_json() == twin.resample(1, 7).to_json()


def test_worlds_are_even_when_the_table_divides():
    game = after(without_a_stock(ManipulationRules(3), ["Kd 7c"], [(0, "4c 5c 6c")]), "play 7c")
    held = Counter(game.resample(1, seed).hand(0)[0] for seed in range(1500))
    assert len(held) > 50 and max(held.values()) < 55  # About 30 for a card of which both copies are unseen.
