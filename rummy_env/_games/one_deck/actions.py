"""The actions of games with one deck, and the way between their numbers and card sets."""

from itertools import combinations

import numpy as np

from rummy_env._games.actions import Action, ActionTable
from rummy_env._games.one_deck.cardsets import Cards, card_set, id_of, same_rank
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, lowest
from rummy_env.cards import DECK, Card

DRAW_STOCK = 0
DRAW_DISCARD = 1

DRAW = slice(0, 2)
MELD = slice(2, 355)
LAYOFF = slice(355, 459)
LAYOFF_SET = slice(355, 407)
LAYOFF_RUN = slice(407, 459)
DISCARD = slice(459, 511)

FIRST_MELD = MELD.start
FIRST_SET_LAYOFF = LAYOFF_SET.start
FIRST_RUN_LAYOFF = LAYOFF_RUN.start
FIRST_DISCARD = DISCARD.start

SETS_OF_A_RANK = 5
FIRST_RUN = FIRST_MELD + 13 * SETS_OF_A_RANK
LONGEST_RUN = 11


def _melds() -> list[tuple[Card, ...]]:
    """Sets by rank; then runs by suit, length and lowest card. Rank 13 is the ace above the king."""
    sets = [cards for rank in range(13) for size in (3, 4) for cards in combinations(DECK[rank::13], size)]
    runs = [
        tuple(DECK[13 * suit + rank % 13] for rank in range(low, low + length))
        for suit in range(4)
        for length in range(3, 12)
        for low in range(15 - length)
    ]
    return sets + runs


ACTIONS = ActionTable(
    [
        Action("draw", place="stock"),
        Action("draw", place="discard"),
        *(Action("meld", cards) for cards in _melds()),
        *(Action("layoff", (card,), place) for place in ("set", "run") for card in DECK),
        *(Action("discard", (card,)) for card in DECK),
    ]
)
ACTION_CARDS = np.array([card_set(action.cards) for action in ACTIONS])

# By the bit of the lowest card, and the length.
RUN_ACTION = np.zeros((64, LONGEST_RUN + 1), np.int64)
for _action in range(FIRST_RUN, MELD.stop):
    _cards = ACTIONS[_action].cards
    RUN_ACTION[lowest(card_set(_cards[:1])), len(_cards)] = _action


@compiled
def first_set_action(rank: int) -> int:
    return FIRST_MELD + SETS_OF_A_RANK * rank


@compiled
def set_action(cards: Cards) -> int:
    """The sets of a rank come without spades, without hearts, and so on, and then with all four."""
    rank = same_rank(cards)
    missing = 4 if count(cards) == 4 else 3 - (lowest(rank & ~cards) >> 4)
    return first_set_action(lowest(rank)) + missing


@compiled
def run_action(places: Cards) -> int:
    """The action that melds the lowest run among these places."""
    start = lowest(places)
    return RUN_ACTION[start, min(lowest(~(places >> start)), LONGEST_RUN)]


@compiled
def discard_action(card: Cards) -> int:
    return FIRST_DISCARD + id_of(card)
