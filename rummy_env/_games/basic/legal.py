"""Which moves are legal."""

from rummy_env._engine import interface
from rummy_env._engine.table import Table, allow
from rummy_env._games.basic.state import DRAW, TABLE
from rummy_env._games.one_deck.actions import (
    ACTION_CARDS,
    DRAW_DISCARD,
    DRAW_STOCK,
    FIRST_DISCARD,
    FIRST_RUN_LAYOFF,
    FIRST_SET_LAYOFF,
    RUN_ACTION,
    SETS_OF_A_RANK,
    first_set_action,
)
from rummy_env._games.one_deck.cardsets import (
    Cards,
    first,
    run_layoffs,
    run_starts,
    set_layoffs,
    set_ranks,
    with_high_aces,
)
from rummy_env._games.one_deck.state import allow_each
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, lowest


@interface.implements(interface.list_moves, TABLE)
def list_moves(table: Table) -> None:
    if table.phase == DRAW:
        allow(table, DRAW_STOCK)
        allow(table, DRAW_DISCARD)
        return
    hand = table.hands[table.player]
    if may_meld(table):
        _allow_sets(table, hand)
        _allow_runs(table, hand)
    if may_lay_off(table):
        _allow_layoffs(table, hand)
    allow_each(table, FIRST_DISCARD, hand & ~table.locked)


@compiled
def may_meld(table: Table) -> bool:
    return not (table.one_meld_per_turn and table.melded_this_turn)


@compiled
def may_lay_off(table: Table) -> bool:
    return table.has_melded[table.player] != 0 or not table.meld_before_layoff


@compiled
def can_finish(table: Table, to_sets: Cards, to_runs: Cards) -> bool:
    """No dead ends: whether the turn can still be finished once these cards are on the table."""
    left = table.hands[table.player] & ~(to_sets | to_runs)
    if left & ~table.locked:
        return True
    if table.must_discard:
        return False
    # At most the card from the pile is left. Whoever has just played a card may also lay off.
    fits = set_layoffs(table.sets | to_sets) | run_layoffs(table.runs | to_runs, table.ace_high)
    return left & ~fits == 0


@compiled
def _allow_sets(table: Table, hand: Cards) -> None:
    ranks = set_ranks(hand)
    while ranks:
        start = first_set_action(lowest(ranks))
        ranks ^= first(ranks)
        for action in range(start, start + SETS_OF_A_RANK):
            cards = ACTION_CARDS[action]
            if cards & ~hand == 0 and can_finish(table, cards, 0):
                allow(table, action)


@compiled
def _allow_runs(table: Table, hand: Cards) -> None:
    places = with_high_aces(hand, table.ace_high)
    starts = run_starts(places)
    while starts:
        start, length = lowest(starts), 3
        starts ^= first(starts)
        while places >> (start + length - 1) & 1:
            action = RUN_ACTION[start, length]
            if can_finish(table, 0, ACTION_CARDS[action]):
                allow(table, action)
            length += 1


@compiled
def _allow_layoffs(table: Table, hand: Cards) -> None:
    on_sets = hand & set_layoffs(table.sets)
    on_runs = hand & run_layoffs(table.runs, table.ace_high)
    free = hand & ~table.locked
    if count(free) == 1:  # Only the last card that could be discarded can lead to a dead end.
        if not can_finish(table, free, 0):
            on_sets &= ~free
        if not can_finish(table, 0, free):
            on_runs &= ~free
    allow_each(table, FIRST_SET_LAYOFF, on_sets)
    allow_each(table, FIRST_RUN_LAYOFF, on_runs)
