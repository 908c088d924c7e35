"""Deadwood, and the discards that allow a knock."""

from rummy_env._games.one_deck.arranging import FEWEST_POINTS, Board, Plan, arrange
from rummy_env._games.one_deck.cardsets import Cards, first, points
from rummy_env._jit.compiling import compiled

HIGHEST_VALUE = 10


@compiled
def value(cards: Cards) -> int:
    return points(cards, False)


@compiled
def best_melds(hand: Cards) -> Plan:
    return arrange(hand, Board(0, 0, False, True, FEWEST_POINTS))


@compiled
def least_deadwood(hand: Cards) -> int:
    return value(best_melds(hand).left)


@compiled
def knocking_discards(hand: Cards, locked: Cards, limit: int) -> Cards:
    """The discards that leave `limit` or less. None saves more than its own value, which rules out most."""
    excess = least_deadwood(hand) - limit
    found, candidates = 0, hand & ~locked if excess <= HIGHEST_VALUE else 0
    while candidates:
        card = first(candidates)
        candidates ^= card
        if value(card) >= excess and least_deadwood(hand ^ card) <= limit:
            found |= card
    return found
