"""The legal moves."""

from rummy_env._engine import interface
from rummy_env._engine.table import Table, allow
from rummy_env._games.manipulation.questions import best_finish, playable_cards, possible_names, table_divides
from rummy_env._games.manipulation.solver import SEARCHES, Search
from rummy_env._games.manipulation.state import (
    CANNOT_FINISH,
    DRAW,
    DRAW_STOCK,
    END,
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
    table.divides, table.playable, table.least_left, table.finishing = True, 0, CANNOT_FINISH, 0
    if table.phase == DRAW:
        allow(table, DRAW_STOCK)
    elif table.phase == NAME:
        _allow_each(table, FIRST_NAME, possible_names(search, table))
    else:
        _list_plays(table, search)


@compiled
def _list_plays(table: Table, search: Search) -> None:
    hand, has_played = table.hands[table.player], table.plays > 0
    table.divides = not has_played or table_divides(search, table)
    table.playable = playable_cards(search, table, hand)
    table.least_left, table.finishing = best_finish(search, table, hand, table.playable)

    _allow_each(table, 0, table.playable)
    if table.stock_size and not has_played:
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
