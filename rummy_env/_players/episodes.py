"""Whole episodes among players, at many tables at once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rummy_env._engine.lineups import LEARNER, LINEUP, NOT_A_BOT, play_fixed
from rummy_env._engine.table import NO_MOVE, Tables
from rummy_env._players.kinds import Player, Turns
from rummy_env._support.arrays import Numbers
from rummy_env._tables import TableArray
from rummy_env.rules import BaseRules


def play_episodes(
    rules: BaseRules, players: Sequence[Player], occupants: Numbers, key: int, numbers: Numbers
) -> Tables:
    """One episode at each table, and the tables as they ended.

    Table `i` has the deals of `key` and `numbers[i]`, and `players[occupants[i, seat]]` in each seat.
    """
    array = TableArray(rules, len(numbers), history=any(player.needs_history for player in players))
    array.start(key, np.ascontiguousarray(numbers, np.int64))
    lineups = np.zeros(array.size, LINEUP)
    lineups["occupants"][:, : rules.players] = occupants
    bots, kernel = compiled_bots(array, players), array.spec.kernel(play_fixed)

    def play(rows: Numbers, actions: Numbers) -> None:
        kernel(array.tables, lineups, bots, rows, actions)

    play(array.rows, np.full(array.size, NO_MOVE, np.int64))
    serve(array, lineups, players, play)
    return array.tables


def compiled_bots(array: TableArray, players: Sequence[Player]) -> Numbers:
    """Who moves inside the compiled call. Nobody does if Python is to remember every move."""
    return np.array([NOT_A_BOT if array.history else player.bot for player in players], np.int64)


def serve(
    array: TableArray, lineups: Tables, players: Sequence[Player], play: Callable[[Numbers, Numbers], Any]
) -> None:
    """Ask each player for its moves, a batch at a time, until every table is over or the learner's."""
    rows = array.rows
    while True:
        seats = array.movers(rows)
        occupants = lineups["occupants"][rows, seats]
        waiting = (occupants != LEARNER) & ~array.tables["over"][rows]
        rows, seats, occupants = rows[waiting], seats[waiting], occupants[waiting]
        if len(rows) == 0:
            return
        starts = lineups["has_moved"][rows, seats] == 0
        actions = np.empty_like(rows)
        for occupant in np.unique(occupants):
            own = occupants == occupant
            actions[own] = players[occupant].moves(Turns(array, rows[own], starts[own]))
        play(rows, actions)
        if array.history:
            array.remember(rows, actions)
