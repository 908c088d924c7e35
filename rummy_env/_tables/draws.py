"""What each draw from the stock could have been, in games of one deck."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rummy_env._engine import kernels
from rummy_env._engine.table import Tables
from rummy_env._games.one_deck.cardsets import CARD_AT
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._tables.array import TableArray
from rummy_env.actions import DRAW_STOCK
from rummy_env.games import encoding_of, spec_of
from rummy_env.rules import BaseRules


class Draws(NamedTuple):
    """Some draws. Each has a table for every card that the stock held, as it would stand after that card."""

    rows: Numbers  # Of each draw: the table of the array at which it was made.
    tables: Tables
    draw_of_table: Numbers
    was_drawn: Flags  # Of each table: whether its card is the one that came.


def hidden_draws(array: TableArray, rows: Numbers) -> Iterator[Draws]:
    """Replays these tables' first episodes from the log. A draw whose card all could know is left out."""
    heads, starts, moves = array.log.with_room()
    tables = rows_of(starts.ravel(), 2 * rows)  # Each table has two pages.
    for place in range(heads["lengths"][rows, 0].max()):
        going_on = np.flatnonzero(heads["lengths"][rows, 0] > place)
        tables, rows = rows_of(tables, going_on), rows[going_on]
        move = moves[rows, 0, place]
        array.spec.kernel(kernels.play_each)(tables, move["action"].astype(np.int64))
        if len(draws := np.flatnonzero((move["action"] == DRAW_STOCK) & ~move["public"])):
            yield _with_each_card(array, rows[draws], rows_of(tables, draws), CARD_AT[move["drawn"][draws]])
        array.spec.kernel(kernels.resume)(tables)


def values_of(policy: Any, rules: BaseRules, tables: Tables) -> Floats:
    """The policy's value for each player to move, or 0 where the hand is over."""
    values, rows = np.zeros(len(tables), np.float32), np.flatnonzero(~tables["hand_over"])
    if len(rows):
        values[rows] = policy.values(*_view(policy, rules, tables, rows))
    return values


def finish_turns(policy: Any, rules: BaseRules, tables: Tables) -> None:
    """Let a policy with the game's own actions play, until the hand ends or the stock could be drawn from."""
    while len(rows := np.flatnonzero(~tables["hand_over"] & (tables["legal"][:, 0] >> DRAW_STOCK & 1 == 0))):
        playing = rows_of(tables, rows)
        spec_of(rules).kernel(kernels.play_each)(playing, policy(*_view(policy, rules, tables, rows)))
        _as_bytes(tables)[rows] = _as_bytes(playing)


def rows_of(tables: Tables, rows: Numbers) -> Tables:
    """Copied as bytes: NumPy copies records field by field, which is many times slower."""
    return _as_bytes(tables)[rows].ravel().view(tables.dtype)


def _as_bytes(tables: Tables) -> Any:
    return tables.view(np.uint8).reshape(len(tables), tables.itemsize)


def _view(policy: Any, rules: BaseRules, tables: Tables, rows: Numbers) -> tuple[Floats, Flags]:
    return encoding_of(rules, policy.encoding).view(tables, rows, tables["player"][rows].astype(np.int64))


def _with_each_card(array: TableArray, rows: Numbers, after: Tables, drawn: Numbers) -> Draws:
    """The drawn card's place is just above the rest of the stock, where it is still written."""
    draws, places = np.nonzero(np.arange(after["stock_order"].shape[1]) <= after["stock_size"][:, None])
    tables, each = rows_of(after, draws), np.arange(len(draws))
    stocks, tops = tables["stock_order"], tables["stock_size"]
    cards = 1 << stocks[each, places].astype(np.int64)
    tables["hands"][each, tables["player"]] ^= drawn[draws] ^ cards
    stocks[each, places] = stocks[each, tops]
    array.spec.kernel(kernels.resume)(tables)
    return Draws(rows, tables, draws, places == tops)
