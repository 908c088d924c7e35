"""The engine against the slow rules and their integer programme. `benchmarks/manipulation.py` runs longer."""

import random

import pytest

from manipulation_reference import in_lockstep, is_meld
from rummy_env import Game, ManipulationRules, observation_slices
from rummy_env._engine import kernels
from rummy_env._engine.table import copy_tables
from rummy_env.game import episode_of
from sample_games import bot_move, quick_among

CASES = [
    (ManipulationRules(going_out_bonus=7, undercut_bonus=3), 1),
    (ManipulationRules(players=3, ace_high=False), 1),
    (ManipulationRules(players=4, deals=2), 3),
    (ManipulationRules(players=5), 3),
]


@pytest.mark.parametrize("players", quick_among(range(2, 6), (2, 5)))
def test_masks_moves_and_scores_agree_in_random_play(players):
    rules, every = CASES[players - 2]
    game, chance, jokers = Game(rules, 1), random.Random(1), set()
    parts, decks = observation_slices(rules), 1 + (rules.players > 2)
    for reference in in_lockstep(game, lambda game: chance.choice(game.legal_actions()), every):
        if game.phase != "play":
            assert all(is_meld([card.face for card in meld.cards], rules.ace_high) for meld in game.melds)
            laid = [card[:2] for meld in game.melds for card in meld.cards]
            assert sorted(laid) == sorted(reference.table + ["Jo"] * len(reference.jokers))
            continue
        jokers.add(len(reference.jokers))
        seen, hand = game.observe(game.player), reference.hands[game.player]
        assert seen[parts["hand"]].sum() * decks == len(hand)
        assert seen[parts["played"]].sum() * decks == reference.plays
        assert seen[parts["joker_names"]].sum() * decks == sum(map(bool, reference.jokers))
        assert (seen[parts["playable"]] == game.action_mask()[:53]).all()
        if seen[parts["playable_cards"]] > 0.6:
            assert seen[parts["least_left"]] * 6 == pytest.approx(min(reference.least_left(), 6))
    assert jokers >= {0, decks} and (every > 1 or 1 in jokers)


@pytest.mark.parametrize("players", [2, 3])
def test_what_a_turn_found_before_a_play_changes_no_later_answer(players):
    """The solver starts from those findings. Listing the moves again starts from nothing."""
    plays = 0
    for seed in range(4):
        game, chance = Game(ManipulationRules(players), seed), random.Random(seed)
        while not game.is_over:
            afresh = copy_tables(episode_of(game).tables)
            episode_of(game).spec.kernel(kernels.resume)(afresh)
            assert afresh.tobytes() == episode_of(game).tables.tobytes()
            plays += afresh["plays"][0] > 0
            game.play(
                chance.choice(game.legal_actions()) if chance.random() < 0.1 else bot_move(game, "expert")
            )
    assert plays > 50
