"""What ranked actions stand for, against a search of every way to play a turn."""

import itertools
from collections import Counter
from random import Random

import numpy as np
import pytest

from gin_games import stacked_game
from lockstep import endgame, few_ranks, one_suit_each
from rummy_env import Batch, Game, GinRules, Rules, deadwood, observation_slices
from rummy_env._games.one_deck.features import CARD
from rummy_env.games import spec_of
from sample_games import for_some_rules, positions

MELD, LAY_OFF, BEST_DISCARD = 2, 3, 4
OPTIONS = ("ace_high", "must_discard", "one_meld_per_turn", "meld_before_layoff")


def after(game, action, encoding="plain"):
    game = game.copy()
    game.play(action, encoding)
    return game


def verbs(game, action):
    return [move.split()[0] for move in game.describe(action, "ranked").split(", ")]


def left_in_hand(game, player):
    """Cards and points, if the turn may end here."""
    if not game.is_over and all(game.actions[action].verb != "discard" for action in game.legal_actions()):
        return 99, 0
    hand = game.hand(player)
    return len(hand), sum(
        15 if game.rules.ace_high and not card.rank else min(card.rank + 1, 10) for card in hand
    )


def least_left(game, player, known):
    key = game.observe(player).tobytes()
    if key not in known:
        plays = [action for action in game.legal_actions() if game.actions[action].verb != "discard"]
        known[key] = min(
            [left_in_hand(game, player), *(least_left(after(game, a), player, known) for a in plays)]
        )
    return known[key]


@pytest.mark.parametrize("chosen", list(itertools.product([False, True], repeat=len(OPTIONS))), ids=str)
def test_laying_down_leaves_the_least_that_any_play_could_and_so_takes_every_win(chosen):
    chance, seen = Random(str(chosen)), Counter()
    for number in range(36):
        rules = Rules(players=3 + number % 4, **dict(zip(OPTIONS, chosen, strict=True)))
        game = (endgame, endgame, few_ranks, one_suit_each)[number // 9](rules, chance)
        for _ in range(8):
            if game.is_over:
                break
            legal, player = game.legal_actions("ranked"), game.player
            plain = {game.describe(action) for action in game.legal_actions()}
            discards = [game.describe(action, "ranked") for action in legal if action >= BEST_DISCARD]
            assert sorted(discards) == sorted(move for move in plain if move.startswith("discard"))
            assert bool({MELD, LAY_OFF} & set(legal)) == any(
                move.startswith(("meld", "layoff")) for move in plain
            )
            if game.phase == "play":
                end = game
                while ways := {MELD, LAY_OFF} & set(end.legal_actions("ranked")):
                    assert set(verbs(end, LAY_OFF)) == {"layoff"} or LAY_OFF not in ways
                    assert verbs(end, MELD)[0] == "meld"
                    end = after(end, chance.choice(sorted(ways)), "ranked")
                least = least_left(game, player, {})
                assert left_in_hand(end, player) == least
                assert MELD not in legal or left_in_hand(after(game, MELD, "ranked"), player) == least
                seen["win" if least[0] <= 1 else "other"] += 1
            game.play(chance.choice(game.legal_actions()))
    assert seen["win"] and seen["other"]


def test_one_meld_and_lay_offs_win_where_two_melds_may_not():
    rules = Rules(one_meld_per_turn=True)
    game = Game.from_position(rules, ["4c 5c 6c Kd Kh", 5], [(1, "Ac 2c 3c")], discards="Ks")
    game.play(1, "ranked")
    assert game.describe(MELD, "ranked") == "meld Kd Kh Ks, layoff 4c run, layoff 5c run, layoff 6c run"
    assert after(game, MELD, "ranked").is_over


@pytest.mark.parametrize("one_meld", [False, True])
def test_lay_offs_can_be_made_while_a_meld_is_held(one_meld):
    rules = Rules(one_meld_per_turn=one_meld)
    game = Game.from_position(rules, ["7c 7d 7h 4s 5s Kd", 7], [(1, "As 2s 3s")], discards="9h", stock="2c")
    game.play("draw stock")
    assert game.describe(LAY_OFF, "ranked") == "layoff 4s run, layoff 5s run"


def test_a_knock_is_one_step_with_the_least_deadwood_and_so_is_its_answer():
    knocks = 0
    for seed in range(60):
        game, chance = stacked_game(GinRules(), seed), Random(seed)
        while not game.is_over and game.phase != "layoff":
            legal, hand = game.legal_actions("ranked"), game.hand(game.player)
            assert (MELD in legal) == (
                "knock" in map(game.describe, game.legal_actions())
            ) and LAY_OFF not in legal
            if MELD not in legal:
                game.play(chance.choice(legal), "ranked")
                continue
            free = [
                game.actions[action].cards for action in game.legal_actions() if game.actions[action].cards
            ]
            least = min(deadwood([card for card in hand if (card,) != gone]) for gone in free)
            knocker = game.player
            game.play(MELD, "ranked")
            assert sum(min(card.rank + 1, 10) for card in game.hand(knocker)) == least
            assert game.legal_actions("ranked") == [LAY_OFF] and after(game, LAY_OFF, "ranked").is_over
            knocks += 1
    assert knocks > 20


@pytest.mark.parametrize("rules", [GinRules(), GinRules(oklahoma=True)], ids=["gin", "oklahoma"])
def test_every_phase_of_gin_has_a_ranked_action_whose_moves_are_legal(rules):
    phases = set()
    for game in itertools.chain.from_iterable(positions(rules, seed) for seed in range(6)):
        phases.add(game.phase)
        legal = game.legal_actions("ranked")
        assert legal and all(
            after(game, action, "ranked").state().tobytes() != game.state().tobytes() for action in legal
        )
    assert phases == set(spec_of(rules).phases)


@for_some_rules
def test_the_observation_is_the_context_and_the_best_four_discards_in_their_order(rules):
    weights = np.array([spec_of(rules).ranking.get(name, 0) for name in CARD])
    parts, ranked_parts = observation_slices(rules, "cards"), observation_slices(rules, "ranked")
    for game in itertools.islice(positions(rules), 80):
        cards, ranked = (game.observe(game.player, encoding) for encoding in ("cards", "ranked"))
        for name in ranked_parts.keys() - {"discards"}:
            assert np.array_equal(cards[parts[name]], ranked[ranked_parts[name]])
        ids, inputs = cards[parts["card_ids"]].tolist(), cards[parts["cards"]].reshape(11, -1)
        scores, shown = [], ranked[ranked_parts["discards"]].reshape(4, -1)
        for action in (action for action in game.legal_actions("ranked") if action >= BEST_DISCARD):
            (card,) = game.actions[game.actions.parse(game.describe(action, "ranked"))].cards
            own = inputs[ids.index(card.id)]
            assert action - BEST_DISCARD >= 4 or np.array_equal(shown[action - BEST_DISCARD], own)
            scores.append(own @ weights)
        assert (np.diff(scores) < 1e-4).all()


def test_a_ranked_table_takes_less_memory_than_a_plain_one():
    plain, ranked = (
        Batch(size=1, encoding=encoding)._array.bytes_a_table for encoding in ("plain", "ranked")
    )
    assert ranked < plain
