"""The legal moves."""

from rummy_env._engine import interface
from rummy_env._engine.table import Table, allow
from rummy_env._games.manipulation.questions import (
    best_finish,
    faces_in,
    playable_cards,
    possible_names,
    table_divides,
)
from rummy_env._games.manipulation.solver import SEARCHES
from rummy_env._games.manipulation.state import (
    CANNOT_FINISH,
    DRAW,
    DRAW_STOCK,
    END,
    EVERY_FACE,
    FACES,
    FIRST_NAME,
    KNOCK,
    KNOCK_LIMIT,
    NAME,
    TABLE,
    Faces,
)
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import stack_array
from rummy_env._jit.shared_code import compiled_once


@interface.implements(interface.list_moves, TABLE)
def list_moves(table: Table) -> None:
    _list_moves(table)


@compiled_once(TABLE)
def _list_moves(table: Table) -> None:
    search = stack_array(SEARCHES, 1)[0]
    # Playing a card opens no new way to end the turn.
    candidates, at_least = (table.playable, table.least_left) if table.narrows else (EVERY_FACE, 0)
    goes_out, table.narrows = table.narrows and table.least_left == 0, False
    table.divides, table.playable, table.least_left, table.finishing = True, 0, CANNOT_FINISH, 0
    if table.phase == DRAW:
        allow(table, DRAW_STOCK)
    elif table.phase == NAME:
        _allow_each(table, FIRST_NAME, possible_names(search, table))
    else:
        hand = table.hands[table.player]
        table.divides = not table.plays or table_divides(search, table)
        if goes_out:
            table.playable = table.finishing = faces_in(hand)
            table.least_left = 0
        else:
            table.playable = playable_cards(search, table, hand, candidates)
            table.least_left, table.finishing = best_finish(search, table, hand, table.playable, at_least)
        _allow_plays(table)


@compiled
def _allow_plays(table: Table) -> None:
    _allow_each(table, 0, table.playable)
    if table.stock_size and not table.plays:
        allow(table, DRAW_STOCK)
    elif table.divides:
        allow(table, END)
    if table.divides and table.hand_counts[table.player] <= KNOCK_LIMIT:
        allow(table, KNOCK)


@compiled
def _allow_each(table: Table, first_action: int, faces: Faces) -> None:
    for face in range(FACES):
        if faces >> face & 1:
            allow(table, first_action + face)
