"""Moving cards between stock, hands, pile and table, and keeping track of who has seen them."""

import numpy as np

from rummy_env._engine.streams import DEAL, fork, shuffle
from rummy_env._engine.table import SEATS, Table, seat_after, stream
from rummy_env._games.one_deck.cardsets import Cards, first, id_of, run_layoffs, same_rank, set_layoffs
from rummy_env._games.one_deck.state import upcard
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, lowest


@compiled
def deal(table: Table) -> None:
    """Clear the table, shuffle, deal from `table.starter` on, and turn up one card."""
    for seat in range(SEATS):
        table.hands[seat] = table.shown[seat] = table.played[seat] = 0
        table.discarded[seat] = table.passed[seat] = table.hand_net[seat] = 0
    table.locked = table.pile = table.sets = table.runs = table.recycled = 0
    table.pile_size = table.meld_count = table.recycles = table.turn = 0
    table.hand_over = table.blocked = False
    table.player = table.starter

    for card in range(52):
        table.last_recycle[card] = 0
    table.stock_size, cards = count(table.deck), table.deck
    for place in range(table.stock_size):
        table.stock_order[place] = lowest(cards)
        cards ^= first(cards)
    shuffle(table.stock_order, table.stock_size, fork(stream(table, DEAL), table.hands_played))
    for steps in range(table.players):
        for _ in range(table.hand_size):
            table.hands[seat_after(table, table.starter, steps)] |= pop_stock(table)
    push_pile(table, pop_stock(table))


@compiled
def pop_stock(table: Table) -> Cards:
    table.stock_size -= 1
    return 1 << np.int64(table.stock_order[table.stock_size])  # type: ignore[return-value]


@compiled
def push_pile(table: Table, card: Cards) -> None:
    table.pile_order[table.pile_size] = lowest(card)
    table.pile_size += 1
    table.pile |= card


@compiled
def draw_stock(table: Table) -> Cards:
    card = pop_stock(table)
    table.hands[table.player] |= card
    table.passed[table.player] |= upcard(table)
    return card


@compiled
def draw_discard(table: Table) -> Cards:
    card = upcard(table)
    table.pile_size -= 1
    table.pile ^= card
    table.hands[table.player] |= card
    table.shown[table.player] |= card
    table.locked = card
    return card


@compiled
def as_drawn(table: Table, card: Cards) -> tuple[int, bool]:
    """What `interface.play` answers for a draw: the card's id, and whether everyone saw it."""
    return id_of(card), card & table.shown[table.player] != 0


@compiled
def discard(table: Table, card: Cards) -> None:
    _give_up(table, card)
    table.discarded[table.player] |= card
    table.locked = 0
    push_pile(table, card)


@compiled
def put_meld(table: Table, cards: Cards) -> None:
    table.melds[table.meld_count] = cards
    table.meld_owners[table.meld_count] = table.player
    table.meld_count += 1
    _put_on_table(table, cards, count(same_rank(cards)) == 4)


@compiled
def lay_off(table: Table, card: Cards, on_set: bool, ace_high: bool) -> None:
    """Add the card to the oldest set, or the oldest run, that it fits."""
    for index in range(table.meld_count):
        meld = table.melds[index]
        if card & (set_layoffs(meld & table.sets) if on_set else run_layoffs(meld & table.runs, ace_high)):
            table.melds[index] |= card
            break
    _put_on_table(table, card, on_set)


@compiled
def _put_on_table(table: Table, cards: Cards, in_set: bool) -> None:
    _give_up(table, cards)
    table.played[table.player] |= cards
    if in_set:
        table.sets |= cards
    else:
        table.runs |= cards


@compiled
def _give_up(table: Table, cards: Cards) -> None:
    table.hands[table.player] &= ~cards
    table.shown[table.player] &= ~cards
    table.locked &= ~cards
