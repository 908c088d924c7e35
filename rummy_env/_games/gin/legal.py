"""Which moves are legal."""

import numpy as np

from rummy_env._engine import interface
from rummy_env._engine.table import Table, allow
from rummy_env._games.gin.deadwood import knocking_discards, least_deadwood, value
from rummy_env._games.gin.state import (
    DISCARD,
    DRAW,
    DRAW_AFTER_PASSES,
    KNOCK,
    KNOCK_DISCARD,
    LAYOFF,
    MELD,
    OFFER,
    PASS,
    TABLE,
)
from rummy_env._games.one_deck.actions import (
    ACTION_CARDS,
    ACTIONS,
    DRAW_DISCARD,
    DRAW_STOCK,
    FIRST_DISCARD,
    FIRST_MELD,
    FIRST_RUN_LAYOFF,
    FIRST_SET_LAYOFF,
)
from rummy_env._games.one_deck.cardsets import Cards, run_layoffs, set_layoffs
from rummy_env._games.one_deck.state import allow_each
from rummy_env._jit.compiling import compiled

# The melds in which no ace follows a king.
MELD_ACTIONS = np.array(
    [n for n in range(FIRST_MELD, FIRST_SET_LAYOFF) if ACTIONS[n].cards[0].rank <= ACTIONS[n].cards[-1].rank]
)


@interface.implements(interface.list_moves, TABLE)
def list_moves(table: Table) -> None:
    hand = table.hands[table.player]
    if table.phase == DRAW:
        allow(table, DRAW_STOCK)
        allow(table, DRAW_DISCARD)
    elif table.phase == DISCARD:
        allow_each(table, FIRST_DISCARD, hand & ~table.locked)
        if knocking_discards(hand, table.locked, table.limit):
            allow(table, KNOCK)
    elif table.phase == OFFER:
        allow(table, DRAW_DISCARD)
        allow(table, PASS)
    elif table.phase == DRAW_AFTER_PASSES:
        allow(table, DRAW_STOCK)
    elif table.phase == KNOCK_DISCARD:
        allow_each(table, FIRST_DISCARD, knocking_discards(hand, table.locked, table.limit))
    elif table.phase == MELD:
        _allow_melds(table, hand, table.limit)
    else:
        _allow_melds(table, hand, value(hand))  # The defender has no limit to meet.
        sets, runs = open_melds(table)
        allow_each(table, FIRST_SET_LAYOFF, hand & set_layoffs(sets))
        allow_each(table, FIRST_RUN_LAYOFF, hand & run_layoffs(runs, False))


@compiled
def open_melds(table: Table) -> tuple[Cards, Cards]:
    """The sets and the runs that take lay-offs: the knocker's, once all are down, unless they are gin."""
    cards = 0
    if table.phase == LAYOFF and table.hands[table.knocker]:
        for index in range(table.meld_count):
            if table.meld_owners[index] == table.knocker:
                cards |= table.melds[index]
    return cards & table.sets, cards & table.runs


@compiled
def _allow_melds(table: Table, hand: Cards, limit: int) -> None:
    """The melds that keep `limit` within reach, and the pass once it is reached."""
    for index in range(len(MELD_ACTIONS)):
        cards = ACTION_CARDS[MELD_ACTIONS[index]]
        if cards & ~hand == 0 and least_deadwood(hand ^ cards) <= limit:
            allow(table, MELD_ACTIONS[index])
    if value(hand) <= limit:
        allow(table, PASS)
