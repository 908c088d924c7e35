"""The engine against the slow reference, after every move. Each test shows that it reached what it is for."""

from collections import Counter
from random import Random

import pytest

from lockstep import EVERY_OPTION, Lockstep, at_random, eagerly, endgame, few_ranks, one_suit_each
from reference_rummy import HAND_SIZES, RANKS
from rummy_env import Game, Rules
from rummy_env.game import episode_of
from sample_games import quick_among


def assert_reached(seen, *events):
    assert not [event for event in events if not seen[event]], seen


@pytest.mark.parametrize("players", quick_among(range(2, 7), (2,)))
def test_whole_deals_under_every_option(players):
    seen, random = Counter(), Random(players)
    for number, options in enumerate(EVERY_OPTION):
        rules = Rules(players=players, max_turns=50, **options)
        style = at_random if (number + players) % 5 == 0 else eagerly
        Lockstep(Game(rules, seed=100 * players + number), seen).run(style, random)
    assert_reached(seen, "recycled", "blocked", "out by discard", "layoff on set", "layoff on run")


@pytest.mark.parametrize("players", quick_among(range(2, 7), (3,)))
def test_stacked_decks_under_every_option(players):
    seen, random = Counter(), Random(players)
    for options in EVERY_OPTION:
        for stacked in (one_suit_each, few_ranks):
            game = stacked(Rules(players=players, max_turns=8, **options), random)
            Lockstep(game, seen).run(eagerly, random)
    longest = f"meld of {HAND_SIZES[players] + 1}"
    assert_reached(seen, longest, "went rummy", "high ace melded", "out by meld", "dead end refused")


@pytest.mark.parametrize("players", quick_among(range(2, 7), (4, 6)))
def test_endgames_under_every_option(players):
    seen, random = Counter(), Random(players)
    for options in EVERY_OPTION * 3:
        game = endgame(Rules(players=players, max_turns=6, **options), random)
        Lockstep(game, seen).run(eagerly, random)
    assert_reached(seen, "dead end refused", "recycled", "out by layoff", "went rummy", "blocked")


@pytest.mark.parametrize(
    ("ranks", "suits", "hand_size", "players"),
    [(3, 3, 3, 2), (4, 3, 4, 2), (13, 1, 5, 2), (5, 4, 3, 6), (12, 4, 10, 4), (1, 4, 1, 2)],
)
def test_small_decks_and_other_hands(ranks, suits, hand_size, players):
    seen, random = Counter(), Random(ranks)
    for number, options in enumerate(EVERY_OPTION[::3]):
        sizes = {"ranks": ranks, "suits": suits, "hand_size": hand_size}
        rules = Rules(players=players, max_turns=10, deals=2, **sizes, **options)
        Lockstep(Game(rules, seed=number), seen).run(eagerly if number % 3 else at_random, random)
    assert_reached(seen, "recycled", "blocked" if hand_size in (1, 10) else "out by discard")


@pytest.mark.parametrize("options", quick_among(EVERY_OPTION[::2], EVERY_OPTION[::6]), ids=str)
def test_every_way_to_finish_a_turn_with_few_cards(options):
    """All lines of play after taking the upcard, where the last free card decides what is legal."""
    melds = [(1, "4c 5c 6c"), (1, "7s 7h 7d"), (1, "Th Jh Qh")]
    turns = [("7c", "8c"), ("8c", "7c"), ("7c", "Kd"), ("Kd", "7c"), ("3c", "7c"), ("Kh", "Ah"), ("Ah", "Kh")]
    turns += [
        ("7c 8c", "9c"),
        ("9d 9h 9s", "9c"),
        ("2d 3d 4d", "7c"),
        ("2d 3d 4d 7c", "8c"),
        ("2d 3d 4d", "Kd"),
    ]
    turns += [("Qs Ks As", "2s"), ("2d 2h 2s 3d 3h", "3s")]
    seen = Counter()
    for own_meld in ([], [(0, "8d 8h 8s")]):
        for hand, upcard in turns:
            game = Game.from_position(Rules(**options), [hand, 3], melds + own_meld, upcard)
            explore(Lockstep(game, seen), "draw discard")
    assert_reached(seen, "dead end refused")
    assert bool(seen["only the taken card left"]) != options["must_discard"]


def explore(lockstep, move):
    lockstep.play(move)
    for following in lockstep.moves:
        if not following.startswith("discard"):
            explore(lockstep.branch(), following)


@pytest.mark.parametrize("ace_high", [False, True])
@pytest.mark.parametrize("low", quick_among(range(11), (0, 5, 10)))
def test_a_run_grows_to_all_thirteen_cards(low, ace_high):
    suit, seen = [rank + "s" for rank in RANKS], Counter()
    run, hand = suit[low : low + 3], suit[:low] + suit[low + 3 :]
    lockstep = Lockstep(Game.from_position(Rules(ace_high=ace_high), [hand, 5], [(1, run)], "Kd"), seen)
    lockstep.play("draw stock")
    random = Random(low)
    while layoffs := [move for move in lockstep.moves if move.startswith("layoff")]:
        lockstep.play(random.choice(layoffs))
    assert_reached(seen, "run of 13")


def played_match(seed=0, **options):
    lockstep = Lockstep(Game(Rules(**options), seed))
    lockstep.run(eagerly, Random(seed))
    return lockstep.game


@pytest.mark.parametrize("players", quick_among(range(2, 7), (2, 5)))
def test_a_match_ends_after_its_deals(players):
    game = played_match(players=players, deals=players + 1, max_turns=80, target_score=100_000)
    assert game.hands_played == players + 1 and max(game.scores) > 0


@pytest.mark.parametrize("deals", [None, 50])
def test_a_match_ends_at_its_target(deals):
    game = played_match(players=3, target_score=70, deals=deals, ace_high=True)
    assert 1 < game.hands_played < 50 and max(game.scores) >= 70


@pytest.mark.parametrize(("deals", "hands"), [(None, 20), (23, 23)])
def test_twenty_blocked_hands_end_only_a_match_without_deals(deals, hands):
    game = played_match(target_score=150, deals=deals, max_turns=2)
    assert (game.hands_played, game.scores) == (hands, [0, 0])


def test_a_won_hand_starts_the_count_of_blocked_hands_again():
    game = played_match(seed=1, target_score=100_000, max_turns=12)
    assert game.hands_played > 20 and max(game.scores) > 0


def test_equal_top_totals_share_a_match():
    game = Game(Rules(players=3, deals=2, max_turns=3), seed=0)
    episode_of(game).tables["scores"][0, :3] = [30, 10, 30]
    lockstep = Lockstep(game)
    lockstep.run(at_random, Random(0))
    assert lockstep.reference.rewards("win") == [0.5, -1, 0.5]
