"""Three styles of play that no training or tuning may meet. They use only the public interface.

Each is a policy for basic Rummy: `rummy eval champion benchmarks.styles:staller`, from the checkout's top.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rummy_env import DECK, Rules, deadwood, observation_slices
from rummy_env.actions import ACTIONS, DISCARD, DRAW_DISCARD, DRAW_STOCK

Array = NDArray[Any]

_SLICES = {
    max(part.stop for part in slices.values()): slices
    for slices in (observation_slices(Rules(players=players)) for players in range(2, 7))
}
_CARDS = np.array([[card in action.cards for card in DECK] for action in ACTIONS])
_SUIT, _RANK = np.divmod(np.arange(52), 13)
_APART = abs(_RANK[:, None] - _RANK)
_NEAR = ((_APART == 0) ^ ((_SUIT[:, None] == _SUIT) & (_APART <= 2))).astype(np.float32)  # May share a meld.


class Moves(NamedTuple):
    """An entry for each legal move at each table."""

    seen: dict[str, Array]  # The observation, by slice.
    cards: Array
    hand_after: Array  # With the upcard, if the move takes it.
    deadwood_saved: Array
    takes: Array
    plays: Array  # A meld or a lay-off.
    discards: Array

    def near(self, cards: Array) -> Array:
        """How many of these could share a meld with the move's card."""
        return (self.cards @ _NEAR * cards).sum(axis=1)


def _best(observations: Array, masks: Array, worth: Callable[[Moves], Array]) -> Array:
    rows, actions = masks.nonzero()
    seen = {name: observations[rows, part] for name, part in _SLICES[observations.shape[1]].items()}
    takes, discards = actions == DRAW_DISCARD, actions >= DISCARD.start
    hand, cards = seen["hand"] > 0, _CARDS[actions] | takes[:, None] & (seen["upcard"] > 0)
    plays = ~takes & ~discards & (actions != DRAW_STOCK)
    moves = Moves(seen, cards, hand ^ cards, deadwood(hand) - deadwood(hand ^ cards), takes, plays, discards)
    table = np.full(masks.shape, -np.inf)
    table[rows, actions] = worth(moves)
    return table.argmax(axis=1)


def _plays_first(moves: Moves) -> Array:
    """Above any discard, for a play that breaks up no meld."""
    return moves.plays * np.where(moves.deadwood_saved >= 0, 1000 + moves.cards.sum(axis=1), -1000)


def _fits(moves: Moves) -> Array:
    return (moves.cards * moves.seen["fits_table"]).any(axis=1)


def staller(observations: Array, masks: Array) -> Array:
    """Plays to block: it never draws from the stock, hoards what fits the table, and melds only to win."""

    def worth(moves: Moves) -> Array:
        seen = moves.seen
        refused = seen["opponents_passed"][:, :52] + seen["opponents_discarded"][:, :52]
        safety = 30 * (moves.cards * refused).sum(axis=1) - 20 * moves.near(seen["opponents_known"][:, :52])
        wins = moves.plays & (deadwood(moves.hand_after) == 0) & (moves.deadwood_saved >= 0)
        discard = safety - 100 * _fits(moves) + moves.deadwood_saved
        return moves.takes + moves.plays * np.where(wins, 1000, -1000) + moves.discards * discard

    return _best(observations, masks, worth)


def miser(observations: Array, masks: Array) -> Array:
    """Keeps its losses small: it melds at once, collects low cards and sheds the most deadwood."""

    def worth(moves: Moves) -> Array:
        take = np.where(_fits(moves), 1, moves.deadwood_saved + 2.5)
        return moves.takes * take + _plays_first(moves) + moves.discards * moves.deadwood_saved

    return _best(observations, masks, worth)


def gambler(observations: Array, masks: Array) -> Array:
    """Goes for rummy: it keeps cards that belong together, however high, and melds only to go out."""

    def worth(moves: Moves) -> Array:
        hand = moves.seen["hand"] > 0
        rows, cards = hand.nonzero()
        without = hand[rows] & (cards[:, None] != np.arange(52))
        can_go_out = np.bincount(rows, deadwood(without) == 0, len(hand)) > 0
        going = can_go_out | (moves.seen["has_played"][:, 0] > 0)
        discard = 20 * np.sign(moves.deadwood_saved) - 4 * moves.near(hand) + moves.deadwood_saved / 5
        play = np.where(going, _plays_first(moves), -1000 * moves.plays)
        return moves.takes * (moves.deadwood_saved + 0.5) + play + moves.discards * discard

    return _best(observations, masks, worth)
