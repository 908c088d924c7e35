"""The move log: how each table's episode started, and every move since. Kernels write it as they play.

A table has two pages. One holds the episode in play, and the other the last one that ended there.
A log with no rows is off, and then costs a test of its length.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.flow import move_within_step, refresh_moves, start_episode
from rummy_env._engine.interface import NOTHING_DRAWN
from rummy_env._engine.table import Table, Tables
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import copy_record
from rummy_env._support.arrays import Numbers

NO_EPISODE = -1  # As the length of a page.
MAX_LAST_MOVES = 10_000

MOVE = np.dtype([("deal", "i4"), ("player", "i1"), ("action", "i2"), ("drawn", "i1"), ("public", "?")])
HEAD = np.dtype(
    [
        ("page", "i4"),  # The one in play.
        ("lengths", "i4", 2),
        ("starts_at", "i4", 2),  # Moves before this one led up to the start, in a game that was handed in.
    ]
)


class Log(NamedTuple):
    heads: Tables  # By table.
    starts: Tables  # By table and page.
    moves: Tables  # By table, page and move. Python makes room before each call.


@compiled
def is_full(log: Log, row: int) -> bool:
    return len(log.heads) > 0 and log.heads[row].lengths[log.heads[row].page] == log.moves.shape[2]


@compiled
def logged_move(table: Table, action: int, log: Log, row: int, step_goes_on: bool) -> None:
    deal, player = table.hands_played, table.player
    drawn, public = move_within_step(table, action)
    if not step_goes_on:
        refresh_moves(table)
    if len(log.heads):
        _append(log, row, deal, player, action, drawn, public)


@compiled
def _append(log: Log, row: int, deal: int, player: int, action: int, drawn: int, public: bool) -> None:
    head = log.heads[row]
    entry = log.moves[row, head.page, head.lengths[head.page]]
    entry.deal, entry.player, entry.action, entry.drawn, entry.public = (
        deal,
        player,
        action,
        drawn,
        public,
    )
    head.lengths[head.page] += 1


@compiled
def next_episode(table: Table, log: Log, row: int, keep_last: bool) -> None:
    start_episode(table, table.episode + 1)
    if len(log.heads):
        head = log.heads[row]
        head.page ^= keep_last
        head.lengths[head.page] = head.starts_at[head.page] = 0
        copy_record(log.starts[row, head.page], table)


@compiled
def write_seen(table: Table, moves: Tables, viewer: int, out: NDArray[np.int16]) -> None:
    """The last of `moves` as `viewer` saw them, with the latest in the last row and -1 before the first.

    A move becomes its seat counted from the viewer, its action, what it drew, and how many hands ago it was.
    """
    this_deal = table.hands_played - table.hand_over
    for place in range(len(out)):
        number = len(moves) - len(out) + place
        if number < 0:
            out[place, 0] = out[place, 1] = out[place, 2] = out[place, 3] = -1
            continue
        entry = moves[number]
        seat = entry.player - viewer
        out[place, 0] = seat + table.players if seat < 0 else seat
        out[place, 1] = entry.action
        out[place, 2] = entry.drawn if entry.public or seat == 0 else NOTHING_DRAWN
        out[place, 3] = this_deal - entry.deal


def last_moves(tables: Tables, log: Log, rows: Numbers, viewers: Numbers, out: NDArray[np.int16]) -> None:
    for i in range(len(rows)):
        head = log.heads[rows[i]]
        moves = log.moves[rows[i], head.page, : head.lengths[head.page]]
        write_seen(tables[rows[i]], moves, viewers[i], out[i])


def last_moves_one(tables: Tables, moves: Tables, viewer: int, out: NDArray[np.int16]) -> None:
    write_seen(tables[0], moves, viewer, out)
