"""What each move does, and how a hand is dealt and scored."""

import numpy as np

from rummy_env.actions import DRAW_DISCARD, DRAW_STOCK
from rummy_env.engine import handling, interface
from rummy_env.engine.basic.state import DRAW, HAND_SIZE, PLAY, TABLE
from rummy_env.engine.cardsets import id_of, points
from rummy_env.engine.compiling import compiled
from rummy_env.engine.match import NOBODY, close_hand, out_of_deals, pay, top_score
from rummy_env.engine.numbering import ACTION_CARDS, FIRST_DISCARD, FIRST_RUN_LAYOFF, FIRST_SET_LAYOFF
from rummy_env.engine.streams import RECYCLE, fork, shuffle
from rummy_env.engine.table import SEATS, Table, seat_after, stream, upcard


@interface.implements(interface.start_hand, TABLE)
def start_hand(table: Table) -> None:
    if table.hands_played:
        table.starter = seat_after(table, table.starter, 1)
    handling.deal(table, HAND_SIZE[table.players])
    for seat in range(SEATS):
        table.has_melded[seat] = False
    _start_turn(table)


@interface.implements(interface.play, TABLE)
def play(table: Table, action: int) -> None:
    cards = ACTION_CARDS[action]
    if action == DRAW_STOCK:
        _draw_stock(table)
        table.phase = PLAY
    elif action == DRAW_DISCARD:
        handling.draw_discard(table)
        table.phase = PLAY
    elif action < FIRST_SET_LAYOFF:
        handling.put_meld(table, cards)
        table.has_melded[table.player] = table.melded_this_turn = True
    elif action < FIRST_DISCARD:
        handling.lay_off(table, cards, action < FIRST_RUN_LAYOFF, table.ace_high)
    else:
        handling.discard(table, cards)

    if table.hands[table.player] == 0:
        _go_out(table)
    elif action >= FIRST_DISCARD:
        _end_turn(table)


@interface.implements(interface.hidden_stock, TABLE)
def hidden_stock(table: Table) -> bool:
    """Everyone knows the order of a pile that was turned over."""
    return not (table.turn_over_pile and table.recycles > 0)


@compiled
def _draw_stock(table: Table) -> None:
    if table.stock_size == 0:
        _recycle(table)
    card = handling.draw_stock(table)
    if not hidden_stock(table):
        table.shown[table.player] |= card


@compiled
def _recycle(table: Table) -> None:
    """All discards but the top one become the stock, with the oldest on top unless it is shuffled."""
    top = upcard(table)
    table.recycles += 1
    table.recycled = table.pile ^ top
    table.stock_size = table.pile_size - 1
    for depth in range(table.stock_size):
        bit = np.int64(table.pile_order[depth])
        table.stock_order[table.stock_size - 1 - depth] = bit
        table.last_recycle[id_of(1 << bit)] = table.recycles  # type: ignore[arg-type]
    table.pile = table.pile_size = 0
    handling.push_pile(table, top)
    if not table.turn_over_pile:
        key = fork(fork(stream(table, RECYCLE), table.hands_played), table.recycles)
        shuffle(table.stock_order, table.stock_size, key)


@compiled
def _start_turn(table: Table) -> None:
    table.phase = DRAW
    table.melded_this_turn = False
    table.can_go_rummy = table.played[table.player] == 0


@compiled
def _end_turn(table: Table) -> None:
    table.turn += 1
    if table.turn >= table.max_turns:
        _end_hand(table, NOBODY)
    else:
        table.player = seat_after(table, table.player, 1)
        _start_turn(table)


@compiled
def _go_out(table: Table) -> None:
    factor = 2 if table.can_go_rummy else 1
    for loser in range(table.players):
        pay(table, loser, table.player, factor * points(table.hands[loser], table.ace_high))
    _end_hand(table, table.player)


@compiled
def _end_hand(table: Table, winner: int) -> None:
    close_hand(table, winner)
    table.over = out_of_deals(table) or 0 < table.target_score <= top_score(table)
