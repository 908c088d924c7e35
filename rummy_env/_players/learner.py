"""A learner's steps against opponents, at many tables at once."""

from typing import Any

import numpy as np

from rummy_env._engine.lineups import LEARNER, LINEUP, MAX_REDEALS, Report, play_learner
from rummy_env._engine.table import NO_MOVE
from rummy_env._games.saved_tables import table_from_values, table_to_values
from rummy_env._players.episodes import compiled_bots, serve
from rummy_env._players.kinds import Opponents, as_opponents
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import InputError, require
from rummy_env._tables import TableArray
from rummy_env.rules import BaseRules


def never_moves() -> InputError:
    return InputError(f"{MAX_REDEALS} episodes in a row ended before the learner's first move")


def interrupted() -> InputError:
    return InputError("The last step was cut short at an opponent's move: call reset()")


class LearnerTables:
    """Tables at which one seat is the learner's, and opponents from a pool take the others.

    With `restart_at_once`, a finished table is dealt again within the same step; without it, by the
    next step, which ignores that table's action.
    """

    def __init__(
        self,
        rules: BaseRules,
        size: int,
        opponent: Opponents,
        seat: int | None = None,
        reward: int = 0,
        forgive_illegal: bool = False,
        restart_at_once: bool = True,
        history: bool = False,
    ) -> None:
        self.players, pool = as_opponents(opponent, rules, seat)
        self.array = TableArray(rules, size, history or any(player.needs_history for player in self.players))
        self.pool = pool._replace(bots=compiled_bots(self.array, self.players))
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

    def state(self) -> dict[str, Any]:
        """Every table and who sits at it, as JSON values."""
        tables = [table_to_values(self.array.spec, table) for table in self.array.tables]
        return {"tables": tables, **{name: self.lineups[name].tolist() for name in LINEUP.names or ()}}

    def restore(self, state: dict[str, Any]) -> None:
        """Go back to a `state`, which is checked like any saved game."""
        array, lineups = self.array, self.lineups
        tables = [table_from_values(array.spec, array.rules, values) for values in state["tables"]]
        array.tables.view(np.uint8)[:] = np.concatenate([table.view(np.uint8) for table in tables])
        array.forget()
        for name in LINEUP.names or ():
            lineups[name] = state[name]
        known = (lineups["occupants"] >= LEARNER) & (lineups["occupants"] < len(self.players))
        to_move = (lineups["learner"] == array.tables["player"]) & ~array.tables["over"]
        require(known.all() and to_move.all(), "its seats do not fit its tables")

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
        kernel = array.spec.kernel(play_learner)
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
            serve(array, self.lineups, self.players, play)
        self._interrupted = False
        return report
