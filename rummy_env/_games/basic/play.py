"""What each move does, and how a hand is dealt and scored."""

import numpy as np

from rummy_env._engine import interface
from rummy_env._engine.match import NOBODY, close_hand, out_of_deals, pay, top_score
from rummy_env._engine.streams import RESHUFFLE, fork, shuffle
from rummy_env._engine.table import SEATS, Table, seat_after, stream
from rummy_env._games.basic.state import DRAW, PLAY, TABLE
from rummy_env._games.one_deck import card_moves
from rummy_env._games.one_deck.actions import (
    ACTION_CARDS,
    DRAW_DISCARD,
    DRAW_STOCK,
    FIRST_DISCARD,
    FIRST_RUN_LAYOFF,
    FIRST_SET_LAYOFF,
)
from rummy_env._games.one_deck.cardsets import Cards, id_of, points
from rummy_env._games.one_deck.resampling import redeal_hidden
from rummy_env._games.one_deck.state import upcard
from rummy_env._jit.compiling import compiled


@interface.implements(interface.start_hand, TABLE)
def start_hand(table: Table) -> None:
    if table.hands_played:
        table.starter = seat_after(table, table.starter, 1)
    card_moves.deal(table)
    for seat in range(SEATS):
        table.has_melded[seat] = False
    _start_turn(table)


@interface.implements(interface.play, TABLE)
def play(table: Table, action: int) -> tuple[int, bool]:
    if action <= DRAW_DISCARD:
        table.phase = PLAY
        card = _draw_stock(table) if action == DRAW_STOCK else card_moves.draw_discard(table)
        return card_moves.as_drawn(table, card)

    cards = ACTION_CARDS[action]
    if action < FIRST_SET_LAYOFF:
        card_moves.put_meld(table, cards)
        table.has_melded[table.player] = table.melded_this_turn = True
    elif action < FIRST_DISCARD:
        card_moves.lay_off(table, cards, action < FIRST_RUN_LAYOFF, table.ace_high)
    else:
        card_moves.discard(table, cards)

    if table.hands[table.player] == 0:
        _go_out(table)
    elif action >= FIRST_DISCARD:
        _end_turn(table)
    return interface.NOTHING_DRAWN, False


@interface.implements(interface.resample, TABLE)
def resample(table: Table, player: int, key: int) -> None:
    redeal_hidden(table, player, key, _stock_is_hidden(table))


@compiled
def _stock_is_hidden(table: Table) -> bool:
    """Everyone knows the order of a pile that was turned over."""
    return not (table.turn_over_pile and table.recycles > 0)


@compiled
def _draw_stock(table: Table) -> Cards:
    if table.stock_size == 0:
        _recycle(table)
    card = card_moves.draw_stock(table)
    if not _stock_is_hidden(table):
        table.shown[table.player] |= card
    return card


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
    card_moves.push_pile(table, top)
    if not table.turn_over_pile:
        key = fork(fork(stream(table, RESHUFFLE), table.hands_played), table.recycles)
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
