"""Cards in observations and states."""

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine import interface
from rummy_env._engine.outputs import put
from rummy_env._engine.table import Row, Table
from rummy_env._games.one_deck.cardsets import LANE, Cards, id_of, packed, unpacked
from rummy_env._jit.compiling import compiled, specialises
from rummy_env._jit.intrinsics import float_spreader, gather_bits

MAX_HAND = 11  # What the size of a hand is divided by.

# An observation that only compiled code reads goes into a row of float64. There the first entry of a slice
# holds all its 52 cards as one number, which is much quicker to write and to read.
BRIEF_ROW = np.zeros(0, np.float64)

_TWO_SUITS = [16 * suit + rank for suit in range(2) for rank in range(13)]
_spread_first, _spread_last = float_spreader(_TWO_SUITS[:16]), float_spreader(_TWO_SUITS[-16:])


@compiled
def put_cards(out: Row, at: int, cards: Cards) -> int:
    """52 zeros and ones, written 16 at a time: the first and the last 16 cards of each two suits."""
    _spread_first(out, at, cards)
    _spread_last(out, at + 10, cards)
    _spread_first(out, at + 26, cards >> 32)
    _spread_last(out, at + 36, cards >> 32)
    return at + 52


@compiled
def cards_at(row: Row, start: int) -> Cards:
    """Each suit is read with the three entries after it. No slice of cards ends an observation."""
    cards = 0
    for suit in range(4):
        cards |= (gather_bits(row, start + 13 * suit) & LANE) << 16 * suit
    return cards


@specialises(put_cards, BRIEF_ROW)
def _put_brief_cards(out: Row, at: int, cards: Cards) -> int:
    put(out, at, packed(cards))
    return at + 52


@specialises(cards_at, BRIEF_ROW)
def _brief_cards_at(row: Row, start: int) -> Cards:
    return unpacked(int(row[np.uint64(start)]))


def write_state(table: Table, out: Row) -> None:
    """Seat 0's observation, and all that is hidden from it."""
    interface.observe(table, 0, out)
    at = len(out) - 52 * (table.players + 2)
    for seat in range(table.players):
        at = put_cards(out, at, table.hands[seat])
    at = _put_order(out, at, table.stock_order, table.stock_size)
    _put_order(out, at, table.pile_order, table.pile_size)


@compiled
def _put_order(out: Row, at: int, order: NDArray[np.uint8], size: int) -> int:
    """1 for the top card, 1/52 less for each card further down, and 0 for cards elsewhere."""
    end = put_cards(out, at, 0)
    for depth in range(size):
        out[at + id_of(1 << np.int64(order[size - 1 - depth]))] = 1 - depth / 52  # type: ignore[arg-type]
    return end
