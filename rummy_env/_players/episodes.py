"""Whole episodes among players, at many tables at once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rummy_env._engine.lineups import LEARNER, LINEUP, play_fixed
from rummy_env._engine.table import NO_MOVE, Tables
from rummy_env._players.player import Player, Turns
from rummy_env._support.arrays import Numbers
from rummy_env._tables import TableArray
from rummy_env.rules import BaseRules

_HANDS_A_CALL = 4096  # Python cannot act on Ctrl-C while a kernel runs.


def play_episodes(
    rules: BaseRules,
    players: Sequence[Player],
    occupants: Numbers,
    key: int,
    numbers: Numbers,
    waves: Sequence[Numbers] | None = None,
) -> Tables:
    """One episode at each table, and the tables as they ended.

    Table `i` has the deals of `key` and `numbers[i]`, and `players[occupants[i, seat]]` in each seat.
    Each of `waves` is some rows, which are played to their end before the next begin. By default all are one.
    """
    array = TableArray(rules, len(numbers), history=any(player.needs_history for player in players))
    array.start(key, np.ascontiguousarray(numbers, np.int64))
    play_to_end(array, players, occupants, no_moves(array.size), waves)
    return array.tables


def play_to_end(
    array: TableArray,
    players: Sequence[Player],
    occupants: Any,
    first_moves: Numbers,
    waves: Sequence[Numbers] | None = None,
) -> None:
    """Make a row of `first_moves` at each table, and let the players in their seats finish its episode."""
    lineups = np.zeros(array.size, LINEUP)
    lineups["occupants"][:, : array.rules.players] = occupants
    bots, kernel = np.array([player.bot for player in players], np.int64), array.spec.kernel(play_fixed)

    hands = array.rules.deals or (array.rules.target_score or 0) // 10 + 1  # Roughly, in an episode.
    stride = max(1, _HANDS_A_CALL // hands)

    def play(rows: Numbers, moves: Numbers) -> None:
        for start in range(0, len(rows), stride):
            part = slice(start, start + stride)
            kernel(array.tables, array.log.with_room(), lineups, bots, rows[part], moves[part])

    for rows in [array.rows] if waves is None else waves:
        play(rows, first_moves[rows])
        serve(array, rows, lineups, players, play)


def no_moves(tables: int, width: int = 1) -> Numbers:
    return np.full((tables, width), NO_MOVE, np.int64)


def serve(
    array: TableArray,
    rows: Numbers,
    lineups: Tables,
    players: Sequence[Player],
    play: Callable[[Numbers, Numbers], Any],
) -> None:
    """Ask each player for its moves, a batch at a time, until these tables are over or the learner's."""
    alone = len(rows) == 1
    while True:
        seats = array.movers(rows)
        occupants = lineups["occupants"][rows, seats]
        waiting = (occupants != LEARNER) & ~array.tables["over"][rows]
        rows, seats, occupants = rows[waiting], seats[waiting], occupants[waiting]
        if len(rows) == 0:
            return
        starts = lineups["has_moved"][rows, seats] == 0
        answers = []
        for occupant in np.unique(occupants):
            own = occupants == occupant
            answers.append((own, players[occupant].steps(Turns(array, rows[own], starts[own], alone))))
        moves = no_moves(len(rows), max(steps.shape[1] for _, steps in answers))
        for own, steps in answers:
            moves[own, : steps.shape[1]] = steps
        play(rows, moves)
