"""The house bots of basic Rummy, and the exact arrangement of hands that they stand on."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from lockstep import EVERY_OPTION, endgame, few_ranks, one_suit_each
from reference_rummy import DECK, RANKS, Turn, melds_in, value
from reference_views import marks
from rummy_env import Game, InputError, Rules, deadwood
from rummy_env.game import episode_of
from rummy_env.games import GAMES
from sample_games import bot_move, quick_among

BOTS = GAMES["rummy"].bots


def games(players, seed, max_turns=60):
    """A plain deal and three stacked ones, under every option."""
    random = Random(seed)
    for options in EVERY_OPTION:
        rules = Rules(players=players, max_turns=max_turns, **options)
        yield Game(rules, random.getrandbits(32))
        for stacked in (one_suit_each, few_ranks, endgame):
            yield stacked(rules, random)


@pytest.mark.parametrize("players", quick_among(range(2, 7), (2, 5)))
def test_bots_play_legally_under_every_option(players):
    """Batches trust a bot's move without a check; `Game.play` raises."""
    random, won = Random(players), 0
    for game in games(players, players, max_turns=30 * players):
        seats = random.choices(BOTS, k=players)
        while not game.is_over:
            game.play(bot_move(game, seats[game.player]))
        won += not game.is_blocked
    assert won > 64


def turn_of(game):
    """The turn of a player who has just drawn, for the reference to search."""
    has_melded = any(meld.owner == game.player for meld in game.melds)
    move = game.history(game.player)[-1]
    taken = move.card if move.text == "draw discard" else None
    table = [list(meld.cards) for meld in game.melds]
    return Turn(game.rules, game.hand(game.player), table, taken, has_melded, False)


def fewest_left(turn, known):
    """The fewest cards that any line of plays leaves before the discard."""
    key = (frozenset(map(frozenset, turn.table)), turn.melded_this_turn)
    if key not in known:
        lines = [fewest_left(after, known) for after in turn.plays().values() if after.can_finish()]
        known[key] = min([len(turn.hand), *lines])
    return known[key]


@pytest.mark.parametrize("players", quick_among([2, 4, 6], [4]))
def test_greedy_plays_its_upcard_and_all_else_that_it_can_and_discards_its_highest(players):
    seen = Counter()
    for game in games(players, seed=players, max_turns=10):
        order = RANKS[1:] + "A" if game.rules.ace_high else RANKS
        while not game.is_over:
            seat = game.player
            game.play(bot_move(game))
            turn = turn_of(game)
            while not game.is_over and game.actions[action := bot_move(game)].verb != "discard":
                game.play(action)
            hand = game.hand(seat)
            assert turn.taken not in hand, game.to_json()
            if not game.rules.one_meld_per_turn and len(turn.hand) - len(hand) < 9:
                assert len(hand) == fewest_left(turn, {}), game.to_json()
            seen.update(took=turn.taken is not None, played=len(hand) < len(turn.hand))
            if not game.is_over:
                assert {game.actions[legal].verb for legal in game.legal_actions()} == {"discard"}
                assert game.actions[action].cards[0][0] == max((card[0] for card in hand), key=order.index)
                game.play(action)
    assert seen["took"] > 50 and seen["played"] > 200


def test_greedy_discards_at_random_from_turn_40():
    discards = {39: set(), 40: set()}
    for seed in range(40):
        for turn, cards in discards.items():
            game = Game.from_position(Rules(), ["2c 5d 8h", 5], discards="Td", stock="Ks", seed=seed)
            episode_of(game).tables["turn"] = turn
            game.play("draw stock")
            cards.update(game.actions[bot_move(game)].cards)
    assert discards == {39: {"Ks"}, 40: {"2c", "5d", "8h", "Ks"}}


def test_random_takes_every_legal_move_about_as_often():
    counts = Counter()
    for seed in range(600):
        game = Game.from_position(Rules(), ["7c 7d 7h", 5], [(1, "4c 5c 6c")], "Td", "Ks", seed=seed)
        game.play("draw stock")
        counts[bot_move(game, "random")] += 1
    assert sorted(counts) == game.legal_actions() and len(counts) == 6
    assert all(65 < count < 135 for count in counts.values())


@pytest.mark.parametrize(("taken", "safe"), [("Kd", "Qs"), ("Qd", "Kc")])
def test_expert_keeps_the_rank_that_the_next_player_took(taken, safe):
    game = Game.from_position(Rules(), ["Kc Qs 2d 2h", "3c 5s 7h"], [], taken, "4c", player=1)
    for move in ("draw discard", "discard 7h", "draw stock"):
        game.play(move)
    assert game.describe(bot_move(game, "expert")) == f"discard {safe}"


@pytest.mark.parametrize(("opponent", "verb"), [(10, "discard"), (2, "meld")])
def test_expert_holds_its_melds_until_an_opponent_is_nearly_out(opponent, verb):
    game = Game.from_position(Rules(), ["3c 4c 5c 9d 9h Kd 2s 7h Js 6d", opponent], [], "Ah", "Qc")
    game.play("draw stock")
    assert game.actions[bot_move(game, "expert")].verb == verb


def least_deadwood(hand, ace_high):
    if not hand:
        return 0
    card, *rest = hand
    with_card = [meld for meld in melds_in(hand, ace_high) if card in meld]
    melded = [least_deadwood([other for other in rest if other not in meld], ace_high) for meld in with_card]
    return min([value(card, ace_high) + least_deadwood(rest, ace_high), *melded])


@pytest.mark.parametrize("ace_high", [False, True])
def test_deadwood_is_the_least_of_all_arrangements(ace_high):
    random, hands = Random(0), []
    for _ in range(400):
        ranks = (RANKS * 2)[(low := random.randrange(13)) : low + random.randint(4, 7)]
        hands.append(random.sample([card for card in DECK if card[0] in ranks], random.randint(0, 14)))
    found = deadwood(np.array([marks(hand) for hand in hands]).reshape(20, 20, 52), ace_high)
    assert found.ravel().tolist() == [least_deadwood(hand, ace_high) for hand in hands]
    assert deadwood("7s 7h 7d 7c 8s 9s Kd") == deadwood(["Kd"]) == 10


@pytest.mark.parametrize(
    ("hands", "cause"),
    [
        (np.zeros(51), "shape"),
        (np.full(52, np.nan), "zeros and ones"),
        ("7c 7c", "twice"),
        (np.ones(52), "at most 20"),
        (None, "shape"),
        ([[0] * 52, [0]], "shape"),
    ],
)
def test_deadwood_refuses_what_is_no_hand(hands, cause):
    with pytest.raises(InputError, match=cause):
        deadwood(hands)
