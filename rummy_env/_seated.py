"""Tables with players in their seats: whole episodes among them, or a learner's steps against them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from rummy_env._checks import InputError
from rummy_env._players import Player, Turns, as_opponents
from rummy_env._tables import TableArray
from rummy_env.engine import seating
from rummy_env.engine.kernels import Numbers
from rummy_env.engine.seating import LEARNER, LINEUP, MAX_REDEALS, NOT_A_BOT, Report
from rummy_env.engine.table import NO_MOVE, Tables
from rummy_env.game import Game
from rummy_env.rules import BaseRules


def never_moves() -> InputError:
    return InputError(f"{MAX_REDEALS} episodes in a row ended before the learner's first move")


def interrupted() -> InputError:
    return InputError("The last step was cut short at an opponent's move: call reset()")


def play_game(game: Game, players: Sequence[Player]) -> Iterator[int]:
    """Play `game` to its end with a player in each seat, yielding each action once it is made."""
    moved: set[int] = set()
    while not game.is_over:
        seat = game.player
        action = players[seat].move(game, seat not in moved)
        moved.add(seat)
        game.play(action)
        yield action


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
    bots, kernel = _compiled_bots(array, players), array.spec.kernel(seating.play_fixed)

    def play(rows: Numbers, actions: Numbers) -> None:
        kernel(array.tables, lineups, bots, rows, actions)

    play(array.rows, np.full(array.size, NO_MOVE, np.int64))
    _serve(array, lineups, players, play)
    return array.tables


def _compiled_bots(array: TableArray, players: Sequence[Player]) -> Numbers:
    """Who moves inside the compiled call. Nobody does if Python is to remember every move."""
    return np.array([NOT_A_BOT if array.history else player.bot for player in players], np.int64)


def _serve(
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


class LearnerTables:
    """Tables at which one seat is the learner's, and opponents from a pool take the others.

    With `restart_at_once`, a finished table is dealt again within the same step; without it, by the
    next step, which ignores that table's action.
    """

    def __init__(
        self,
        rules: BaseRules,
        size: int,
        opponent: Any,
        seat: int | None = None,
        reward: int = 0,
        forgive_illegal: bool = False,
        restart_at_once: bool = True,
        history: bool = False,
    ) -> None:
        self.players, pool = as_opponents(opponent, rules, seat)
        self.array = TableArray(rules, size, history or any(player.needs_history for player in self.players))
        self.pool = pool._replace(bots=_compiled_bots(self.array, self.players))
        self.lineups = np.zeros(self.array.size, LINEUP)
        self._reward, self._forfeit = reward, self.array.spec.forfeit(rules, reward)
        self._forgive_illegal, self._restart_at_once = forgive_illegal, restart_at_once
        self._interrupted = False

    def reset(self, key: int | None) -> Report:
        """Start each table's next episode, or with a key, the first of new streams."""
        if key is not None:
            self.array.start(key, episode=-1)
        self.array.tables["over"] = True
        self.lineups["redeals"] = 0
        report = self._run(np.full(self.array.size, NO_MOVE, np.int64))
        self.array.forget_finished()
        return report

    def step(self, actions: Any) -> Report:
        if self._interrupted:
            raise interrupted()
        return self._run(self.array.checked(actions, self._forgive_illegal))

    def _run(self, actions: Numbers) -> Report:
        array, size = self.array, self.array.size
        report = Report(
            np.empty((size, array.observation_size), np.float32),
            np.empty((size, array.action_count), np.bool_),
            np.zeros(size, np.float32),
            np.zeros(size, np.bool_),
            np.zeros(size, np.bool_),
            np.zeros(size, np.bool_),
            np.empty(size),
            np.empty(size, np.int64),
            np.empty((size if self._restart_at_once else 0, array.observation_size), np.float32),
        )
        kernel = array.spec.kernel(seating.play_learner)
        settings = (self._reward, self._forfeit, self._restart_at_once)

        def play(rows: Numbers, actions: Numbers) -> int:
            waiting = kernel(array.tables, self.lineups, self.pool, rows, actions, *settings, report)
            if waiting < 0:
                raise never_moves()
            return waiting

        self._interrupted = True  # Until the learner is to move at every table.
        waiting = play(array.rows, actions)
        if array.history:
            array.remember(array.rows, actions)
        if waiting:
            _serve(array, self.lineups, self.players, play)
        self._interrupted = False
        return report
