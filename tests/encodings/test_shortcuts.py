"""What makes `cards` and `ranked` quick changes none of their results."""

import random

import numpy as np
import pytest

from rummy_env import DECK, Batch, Game
from rummy_env._games.one_deck.arranging import FEWEST_CARDS, FEWEST_POINTS, Board, arrange, linked_to
from rummy_env._games.one_deck.cardsets import card_set
from rummy_env.games import encoding_of
from sample_games import for_both_games, positions


@pytest.mark.parametrize("card_cost", [FEWEST_POINTS, FEWEST_CARDS])
@pytest.mark.parametrize("ace_high", [False, True])
def test_a_discard_changes_only_the_cards_that_it_melds_with_even_among_ties(card_cost, ace_high):
    chance, spared = random.Random(0), 0
    for _ in range(150):
        ranks = chance.choice([(0, 1, 2, 3, 4), (9, 10, 11, 12, 0, 1), range(4, 12)])
        run = [card for card in DECK[:13] if card.rank in ranks[1:4]] * chance.randrange(2)
        out, *cards = chance.sample([card for card in DECK if card.rank in ranks and card not in run], 12)
        out, hand = card_set([out]), card_set(cards)
        board = Board(card_set(run), 0, ace_high, True, card_cost)
        left, linked = arrange(hand | out, board).left, linked_to(out, hand | out, board)
        for discard in (card_set([card]) for card in cards):
            if not discard & linked & ~left:
                expected = left & linked & ~discard | arrange(hand ^ discard, board).left & ~linked
                assert arrange(hand ^ discard | out, board).left == expected
                spared += 1
    assert spared > 300


@for_both_games
def test_cards_from_the_table_are_those_from_the_plain_observation(rules):
    batch, cards = Batch(rules, 64, encoding="cards"), encoding_of(rules, "cards")
    plain = Batch(rules, 64)
    for step in range(60):
        actions = plain.ask("expert") if step % 5 else plain.sample()
        seen, expected = plain.step(actions), batch.step(actions)
        assert np.array_equal(cards.from_plain(seen.observations, seen.masks), expected.observations)


@for_both_games
def test_a_ranked_action_is_the_same_whether_or_not_the_position_was_seen(rules):
    for game in positions(rules, seed=3):
        unseen = Game.from_json(game.to_json())
        legal = game.legal_actions("ranked")
        assert unseen.describe(legal[-1], "ranked") == game.describe(legal[-1], "ranked")
        world = game.resample(1 - game.player, seed=0)  # The mover now has other cards.
        again = Game.from_json(world.to_json())
        assert [world.describe(n, "ranked") for n in range(15)] == [
            again.describe(n, "ranked") for n in range(15)
        ]
