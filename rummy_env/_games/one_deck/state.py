"""Where the cards are, and who has seen them."""

from typing import Any

import numpy as np

from rummy_env._engine.table import Field, Table, TextForm, seat_field
from rummy_env._games.one_deck.cardsets import Cards, card_set, cards_in, packed, require_distinct
from rummy_env._games.spec import read_cards
from rummy_env._jit.compiling import compiled

MAX_MELDS = 17


def _read_card_set(text: Any) -> Cards:
    cards = read_cards(text)
    require_distinct(cards)
    return card_set(cards)


_AS_TEXT = TextForm(lambda cards: " ".join(cards_in(cards)), _read_card_set)

CARD_FIELDS = (
    Field("stock_size", "i1"),
    Field("pile_size", "i1"),
    Field("meld_count", "i1"),
    Field("hand_size", "i1"),
    Field("deck", "i8"),  # The cards that the rules play with.
    Field("locked", "i8", saved=_AS_TEXT),  # Taken from the pile in this turn.
    Field("pile", "i8"),
    Field("sets", "i8"),
    Field("runs", "i8"),
    Field("recycled", "i8", saved=_AS_TEXT),  # The last pile that became the stock.
    seat_field("hands", "i8", _AS_TEXT),
    seat_field("shown", "i8", _AS_TEXT),  # The part of each hand that everyone has seen.
    seat_field("discarded", "i8", _AS_TEXT),
    seat_field("passed", "i8", _AS_TEXT),  # Upcards left for a card from the stock.
    seat_field("played", "i8", _AS_TEXT),  # Put on the table, by meld or lay-off.
    Field("pile_order", "u1", 52),  # Bit positions; the top card is the last, as in the stock.
    Field("stock_order", "u1", 52),
    Field("melds", "i8", MAX_MELDS),
    Field("meld_owners", "i1", MAX_MELDS),
    Field("recycles", "i2", saved=(0, 10_000)),
    Field("last_recycle", "i2", 52),  # For each card, the last recycle that it was part of, or 0.
)


@compiled
def upcard(table: Table) -> Cards:
    return 1 << np.int64(table.pile_order[table.pile_size - 1]) if table.pile_size else 0  # type: ignore[return-value]


@compiled
def unseen(table: Table, player: int) -> Cards:
    """The cards that, for all `player` can see, may be in the stock or in another hand."""
    seen = table.hands[player] | table.pile | table.sets | table.runs
    for seat in range(table.players):
        seen |= table.shown[seat]
    return table.deck & ~seen


@compiled
def allow_each(table: Table, block: int, cards: Cards) -> None:
    """Allow the actions of these cards in a block of 52, which may straddle two words."""
    bits, word, shift = packed(cards), block >> 6, block & 63
    table.legal[word] |= bits << shift
    table.legal[word + 1] |= bits >> 1 >> (63 - shift)
