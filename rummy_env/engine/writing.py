"""Filling rows of observations, masks and states. Each `put` returns where the next entry goes.

Write a row from front to back: the processor then fetches the memory ahead by itself.
"""

import numpy as np
from numpy.typing import NDArray

from rummy_env.engine import interface
from rummy_env.engine.cardsets import Cards, id_of
from rummy_env.engine.compiling import compiled
from rummy_env.engine.machine import float_spreader, spread_bytes
from rummy_env.engine.table import Row, Table

_TWO_SUITS = [16 * suit + rank for suit in range(2) for rank in range(13)]
_spread_first, _spread_last = float_spreader(_TWO_SUITS[:16]), float_spreader(_TWO_SUITS[-16:])


def slices(parts: list[tuple[str, int]]) -> dict[str, slice]:
    """Named slices for parts of these lengths, laid end to end."""
    named, start = {}, 0
    for name, length in parts:
        named[name] = slice(start, start + length)
        start += length
    return named


@compiled
def put(out: Row, at: int, value: float) -> int:
    out[np.uint64(at)] = value  # An unsigned index spares the test for counting from the end.
    return at + 1


@compiled
def put_cards(out: Row, at: int, cards: Cards) -> int:
    """52 zeros and ones, written 16 at a time: the first and the last 16 cards of each two suits."""
    _spread_first(out, at, cards)
    _spread_last(out, at + 10, cards)
    _spread_first(out, at + 26, cards >> 32)
    _spread_last(out, at + 36, cards >> 32)
    return at + 52


@compiled
def write_mask(table: Table, out: NDArray[np.bool_ | np.int8]) -> None:
    """The legal moves, written 64 at a time; the last 64 overlap those before."""
    whole, rest = len(out) >> 6, len(out) & 63
    for word in range(whole):
        spread_bytes(out, 64 * word, table.legal[word])
    if rest:
        earlier = np.int64(np.uint64(table.legal[whole - 1]) >> np.uint64(rest))
        spread_bytes(out, len(out) - 64, earlier | table.legal[whole] << (64 - rest))


def state_parts(observation_size: int, players: int) -> list[tuple[str, int]]:
    return [("observation", observation_size), ("hands", 52 * players), ("stock", 52), ("pile", 52)]


@compiled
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
