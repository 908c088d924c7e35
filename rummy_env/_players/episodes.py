"""Whole episodes among players, at many tables at once."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rummy_env._engine.lineups import LEARNER, LINEUP, play_fixed
from rummy_env._engine.table import NO_MOVE, Tables
from rummy_env._players.player import Player, Turns
from rummy_env._support.arrays import Numbers
from rummy_env._tables import TableArray
from rummy_env.rules import BaseRules

_MICROSECONDS_A_CALL = 50_000  # Python cannot act on Ctrl-C while a kernel runs.
_SECONDS_BETWEEN_REPORTS = 0.2


# Gets the steps of the player with this number. Whoever passes one can watch and guard the players.
Ask = Callable[[int, Turns], Numbers]


def play_episodes(
    rules: BaseRules,
    players: Sequence[Player],
    occupants: Numbers,
    key: int,
    numbers: Numbers,
    waves: Sequence[Numbers] | None = None,
    ask: Ask | None = None,
    progress: Callable[[int], None] | None = None,
    history: bool = False,
) -> TableArray:
    """One episode at each table, and the tables as they ended.

    Table `i` has the deals of `key` and `numbers[i]`, and `players[occupants[i, seat]]` in each seat.
    Each of `waves` is some rows, which are played to their end before the next begin. By default all are one.
    `progress` is told the number of finished tables several times a second.
    """
    array = TableArray(rules, len(numbers), history or any(player.needs_history for player in players))
    array.start(key, np.ascontiguousarray(numbers, np.int64))
    play_to_end(array, players, occupants, no_moves(array.size), waves, ask, progress)
    return array


def play_to_end(
    array: TableArray,
    players: Sequence[Player],
    occupants: Any,
    first_moves: Numbers,
    waves: Sequence[Numbers] | None = None,
    ask: Ask | None = None,
    progress: Callable[[int], None] | None = None,
) -> None:
    """Make a row of `first_moves` at each table, and let the players in their seats finish its episode."""
    lineups = np.zeros(array.size, LINEUP)
    lineups["occupants"][:, : array.rules.players] = occupants
    bots, kernel = np.array([player.bot for player in players], np.int64), array.spec.kernel(play_fixed)

    budget, told = moves_a_call(array), time.monotonic()

    def play(rows: Numbers, moves: Numbers) -> None:
        nonlocal told
        while len(rows):
            log = array.log.with_room()
            done = kernel(array.tables, log, lineups, bots, rows, moves, budget)
            rows, moves = rows[done:], moves[done:]
            moves[:1] = NO_MOVE
            if progress and time.monotonic() > told + _SECONDS_BETWEEN_REPORTS:
                told = time.monotonic()
                progress(int(array.tables["over"].sum()))

    for rows in [array.rows] if waves is None else waves:
        play(rows, first_moves[rows])
        serve(array, rows, lineups, ask or asking(players), play)


def moves_a_call(array: TableArray) -> int:
    return max(1, _MICROSECONDS_A_CALL // array.spec.move_work(array.rules))


def no_moves(tables: int, width: int = 1) -> Numbers:
    return np.full((tables, width), NO_MOVE, np.int64)


def asking(players: Sequence[Player]) -> Ask:
    return lambda number, turns: players[number].steps(turns)


def serve(
    array: TableArray,
    rows: Numbers,
    lineups: Tables,
    ask: Ask,
    play: Callable[[Numbers, Numbers], Any],
) -> None:
    """Ask each player for its moves, a batch at a time, until these tables are over or the learner's."""
    while True:
        seats = array.movers(rows)
        occupants = lineups["occupants"][rows, seats]
        waiting = (occupants != LEARNER) & ~array.tables["over"][rows]
        rows, seats, occupants = rows[waiting], seats[waiting], occupants[waiting]
        if len(rows) == 0:
            return
        starts = lineups["has_moved"][rows, seats] == 0
        play(rows, steps_of_all(ask, occupants, Turns(array, rows, starts)))


def steps_of_all(ask: Ask, numbers: Numbers, turns: Turns) -> Numbers:
    """Each row's step, from the player with that row's number. Each player is asked once."""
    groups = [(number, numbers == number) for number in np.unique(numbers).tolist()]
    answers = [(own, ask(number, turns.only(own))) for number, own in groups]
    moves = no_moves(len(numbers), max(steps.shape[1] for _, steps in answers))
    for own, steps in answers:
        moves[own, : steps.shape[1]] = steps
    return moves
