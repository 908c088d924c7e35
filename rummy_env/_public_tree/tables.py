"""All that the tree asks of the engine: legal moves, what a move does, and what going out pays.

A node of the tree keeps one table. The others of that node differ from it only in the hidden cards.
"""

from collections.abc import Iterator

import numpy as np

from rummy_env._engine import kernels
from rummy_env._engine.table import Tables
from rummy_env._games.one_deck.cardsets import CARD_AT
from rummy_env._support.arrays import Numbers
from rummy_env._tables import TableArray
from rummy_env._tables.draws import rows_of
from rummy_env.games import spec_of
from rummy_env.rules import BaseRules

TABLES_AT_ONCE = 1024  # Few enough to stay in the processor's cache, with their observations.


def parts(size: int) -> Iterator[slice]:
    return (slice(start, start + TABLES_AT_ONCE) for start in range(0, size, TABLES_AT_ONCE))


def first_tables(rules: BaseRules, cards: int) -> Tables:
    """A fresh deal for each of the `cards` upcards."""
    array = TableArray(rules, 50 * cards)
    array.start(key=0)
    return rows_of(array.tables, np.unique(array.tables["pile"], return_index=True)[1])


def hidden_cards(tables: Tables, deck: int) -> Numbers:
    """The cards that are in the stock, or in a hand without having been shown."""
    shown = tables["shown"][:, 0] | tables["shown"][:, 1]
    return deck & ~(tables["pile"] | tables["sets"] | tables["runs"] | shown)


def give_hands(rules: BaseRules, tables: Tables, deck: int, hands: Numbers, others: Numbers | None) -> None:
    """Give the movers these hands, and the waiting players `others` or else any. The rest is the stock."""
    rows, movers = np.arange(len(tables)), tables["player"]
    rest = hidden_cards(tables, deck) & ~hands
    if others is None:
        others = tables["shown"][rows, 1 - movers]
        to_replace = tables["hands"][rows, 1 - movers] & ~others
        while to_replace.any():
            others |= np.where(to_replace, _lowest(rest & ~others), 0)
            to_replace ^= _lowest(to_replace)
    tables["hands"][rows, movers], tables["hands"][rows, 1 - movers] = hands, others
    rest &= ~others
    for place in range(tables["stock_size"].max(initial=0)):
        tables["stock_order"][:, place] = _bit_of(_lowest(rest))
        rest ^= _lowest(rest)
    spec_of(rules).kernel(kernels.resume)(tables)


def legal_moves(tables: Tables) -> tuple[Numbers, Numbers]:
    """The row and the action of each legal move, in order."""
    bits = np.unpackbits(np.ascontiguousarray(tables["legal"]).view(np.uint8), axis=1, bitorder="little")
    return np.divmod(np.flatnonzero(bits.view(np.bool_)), bits.shape[1])


def play(rules: BaseRules, tables: Tables, actions: Numbers) -> None:
    spec_of(rules).kernel(kernels.play_each)(tables, actions)


def card_ids(cards: Numbers) -> Numbers:
    """Each single card's place in `DECK`."""
    return np.searchsorted(CARD_AT, cards)


def _lowest(cards: Numbers) -> Numbers:
    return cards & -cards


def _bit_of(cards: Numbers) -> Numbers:
    """A power of two is exact as a float, whose exponent is then the place of its bit, plus one."""
    return np.maximum(np.frexp(cards)[1] - 1, 0)
