"""The engine against the slow rules, at every step."""

from collections import Counter

import numpy as np
import pytest

import gin_reference as slow
from gin_games import EVERY_OPTION, finish, label, legal, mixed_moves, stacked_game
from rummy_env import Batch, Game, GinRules, IllegalMoveError, deadwood, observation_slices
from sample_games import quick_among

PARTS = observation_slices(GinRules())
PHASES = ["offer", "draw_stock", "draw", "discard", "knock", "meld", "layoff"]


def expected_cards(gin, me):
    other, table = 1 - me, [card for meld in gin.melds for card in meld]
    known = [gin.known[seat] & gin.hands[seat] for seat in (0, 1)]
    off_table = set(gin.deck) - set(table)
    return {
        "hand": gin.hands[me],
        "hand_shown": known[me],
        "upcard": gin.pile[-1:],
        "pile": gin.pile,
        "locked": [gin.taken],
        "table_sets": [card for meld in gin.melds if slow.is_set(meld) for card in meld],
        "table_runs": [card for meld in gin.melds if slow.is_run(meld) for card in meld],
        "fits_table": [card for card, _, _ in slow.layoffs(off_table, gin.open_melds())],
        "unseen": [*gin.stock, *(gin.hands[other] - known[other])],
        "opponents_known": known[other],
        "opponents_discarded": gin.discarded[other],
        "opponents_passed": gin.passed[other],
    }


def expected_numbers(gin, me):
    rules, sheet, seats = gin.rules, gin.sheet, (me, 1 - me)
    scale = rules.target_score or 250 * (rules.deals or 1)
    games = [*sheet.games, ([], []), ([], [])][:3]
    return {
        "hand_sizes": [len(gin.hands[seat]) / 11 for seat in seats],
        "scores": [sheet.totals[seat] / scale / len(sheet.games) for seat in seats],
        "hands_won": [sheet.wins[seat] / 3 for seat in seats],
        "has_knocked": [seat == gin.knocker for seat in seats],
        "to_move": [seat == gin.player and not gin.hand_over for seat in seats],
        "game_points": [sum(game[seat]) / scale for seat in seats for game in games],
        "game_boxes": [len(game[seat]) / 20 for seat in seats for game in games],
        "phase": [phase == gin.phase for phase in PHASES],
        "knock_limit": [gin.limit / 10],
        "doubled": [gin.doubled],
        "deadwood": [slow.least_deadwood(gin.hands[me]) / 110],
        "stock_size": [len(gin.stock) / 52],
        "turn": [gin.turn / rules.max_turns],
        "deals_progress": [gin.hands_played / rules.deals if rules.deals else 0],
        "score_progress": [max(map(sum, sheet.games[-1])) / rules.target_score if rules.target_score else 0],
        "games_closed": [len(sheet.closed) / 3],
        "blocked_in_a_row": [gin.blocked_in_a_row / 20],
        **{name: [getattr(rules, name)] for name in ("oklahoma", "spades_double", "hollywood")},
        **{name: [getattr(rules, name) / 1000] for name in PARTS if name.endswith("_bonus")},
        "target_score": [(rules.target_score or 0) / 100_000],
        "deals": [(rules.deals or 0) / 10_000],
        "max_turns": [rules.max_turns / 10_000],
    }


def check_observation(game, gin, me):
    parts = {name: [card in cards for card in slow.DECK] for name, cards in expected_cards(gin, me).items()}
    parts |= expected_numbers(gin, me)
    expected = np.array([min(entry, 1) for name in PARTS for entry in parts[name]], np.float32)
    wrong = np.abs(game.observe(me) - expected) > 1e-6
    assert not wrong.any(), [name for name, part in PARTS.items() if wrong[part].any()]


def check_table(game, gin):
    assert (game.player, game.phase, game.turn) == (gin.player, gin.phase, gin.turn)
    assert [set(game.hand(seat)) for seat in (0, 1)] == gin.hands
    assert (game.discards, game.stock) == (gin.pile, gin.stock)
    assert [set(meld.cards) for meld in game.melds] == [set(meld) for meld in gin.melds]
    assert [meld.owner for meld in game.melds] == gin.owners
    assert (game.scores, game.is_blocked) == (gin.sheet.totals, gin.blocked)
    assert legal(game) == gin.legal()


def follow(game, seed):
    """Play the episode in both, and count what happened."""
    gin, seen = slow.Gin(game.rules), Counter()
    gin.hand_over = True
    for step, action in enumerate(mixed_moves(game, seed)):
        if gin.hand_over:
            gin.deal([game.hand(0), game.hand(1)], *game.discards, game.stock)
        check_table(game, gin)
        check_observation(game, gin, (step + seed) % 2)
        before = list(gin.sheet.totals)
        game.play(action)
        gin.play(game.describe(action))
        seen[game.actions[action].verb] += 1
        seen["long run"] += len(game.actions[action].cards) > 5
        assert (game.is_over, game.hands_played) == (gin.over, gin.hands_played)
        if gin.hand_over:
            check_table(game.last_hand, gin)
            check_observation(game.last_hand, gin, step % 2)
            gains = [now - then for now, then in zip(gin.sheet.totals, before, strict=True)]
            assert game.last_hand.hand_points == [gains[0] - gains[1], gains[1] - gains[0]]
            seen[ending(gin)] += 1
    return seen


def ending(gin):
    if gin.blocked:
        return "blocked"
    return "undercut" if gin.dealer != gin.knocker else "won knock" if gin.hands[gin.knocker] else "gin"


@pytest.mark.parametrize("rules", EVERY_OPTION, ids=label)
@pytest.mark.parametrize("matches", quick_among((1, 4), (1,)))
def test_dealt_games_agree(rules, matches):
    for seed in range(matches if rules.is_match else 5 * matches):
        follow(Game(rules, seed), seed)


def test_stacked_games_agree_and_reach_the_rare_positions():
    seen = sum((follow(stacked_game(GinRules(), seed), seed) for seed in range(200)), Counter())
    assert min(seen[event] for event in ("gin", "undercut", "won knock", "layoff", "long run")) >= 3


def test_least_deadwood_is_that_of_brute_force():
    chance = np.random.default_rng(0)
    decks = [
        slow.DECK,
        slow.DECK[:26],
        *([c for c in slow.DECK if 0 < slow.rank(c) - n < 5] for n in range(10)),
    ]
    for number in range(1500):
        hand = chance.choice(decks[number % len(decks)], 10 + number % 2, replace=False).tolist()
        assert deadwood(hand) == slow.least_deadwood(frozenset(hand)), hand


@pytest.mark.parametrize("bot", ["greedy", "expert"])
def test_bots_put_down_and_lay_off_as_well_as_brute_force(bot):
    helped = 0
    for seed in range(200):
        game = stacked_game(GinRules(), seed)
        for action in mixed_moves(game, seed):
            if game.phase == "knock":
                break
            game.play(action)
        if game.is_over:
            continue
        knocker = game.player
        held, defence = frozenset(game.hand(knocker)), frozenset(game.hand(1 - knocker))
        least = min(slow.least_deadwood(held - {move[-2:]}) for move in legal(game))
        finish(game, bot)
        assert slow.value(game.hand(knocker)) == least
        own = [[card for card in meld.cards if card in held] for meld in game.melds if meld.owner == knocker]
        left = slow.value(game.hand(1 - knocker))
        assert left == slow.least_after_layoffs(defence, own if least else [])
        helped += left < slow.least_deadwood(defence)
    assert helped > 30


def test_every_move_outside_the_mask_is_refused_with_a_reason_and_changes_nothing():
    phases = set()
    for seed in range(6):
        game = stacked_game(GinRules(), seed)
        for action in mixed_moves(game, seed):
            if game.phase not in phases:
                phases.add(game.phase)
                before = game.to_json()
                for illegal in np.flatnonzero(~game.action_mask()):
                    with pytest.raises(IllegalMoveError, match=r"cannot play .*: \w"):
                        game.play(illegal)
                assert game.to_json() == before
            game.play(action)
    assert len(phases) >= 6


def test_a_batch_plays_and_pays_as_single_games_do():
    rules = GinRules(hollywood=True, oklahoma=True, spades_double=True, target_score=40)
    games = [Game(rules, seed) for seed in range(4)]
    for seed, game in enumerate(games):
        batch, paid = Batch.from_games([game]), np.zeros(2)
        for action in mixed_moves(game, seed):
            step = batch.step([action])
            game.play(action)
            paid += step.rewards[0]
            assert (step.terminated[0], step.scores[0].tolist()) == (game.is_over, game.scores)
            if not game.is_over:
                assert (step.observations[0] == game.observe(game.player)).all()
                assert (step.masks[0] == game.action_mask()).all()
        lead = game.scores[0] - game.scores[1]
        assert 100 * paid == pytest.approx([lead, -lead], abs=1e-3)
