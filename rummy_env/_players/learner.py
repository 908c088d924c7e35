"""A learner's steps against opponents, at many tables at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rummy_env._engine.lineups import LEARNER, LINEUP, MAX_REDEALS, Report, draw_lineups, play_learner
from rummy_env._engine.table import NO_MOVE
from rummy_env._games.saved_tables import table_from_values, table_to_values
from rummy_env._players.episodes import moves_a_call, no_moves, serve
from rummy_env._players.kinds import Opponents
from rummy_env._players.opponents import OpponentPool
from rummy_env._players.player import Player, Turns
from rummy_env._support.arrays import Flags, Numbers
from rummy_env._support.checks import InputError, require
from rummy_env._tables import TableArray
from rummy_env._upgrade import learner_tables_state
from rummy_env.game import Game, episode_of
from rummy_env.rules import BaseRules


def never_moves() -> InputError:
    return InputError(f"{MAX_REDEALS} episodes in a row ended before the learner's first move")


def interrupted() -> InputError:
    return InputError("The last step was interrupted during an opponent's move: call reset()")


class LearnerTables:
    """Tables at which one seat is the learner's, and opponents from a pool take the others.

    With `restart_at_once`, a finished table is dealt again within the same step; without it, by the
    next step, which ignores that table's action.
    """

    opponent_steps = 0  # All that opponents other than house bots have made.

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
        encoding: str = "plain",
    ) -> None:
        self.opponents = OpponentPool(opponent, rules, seat)
        self.array = TableArray(rules, size, history or self.opponents.needs_history, encoding)
        self.lineups = np.zeros(self.array.size, LINEUP)
        self._reward, self._forfeit = reward, self.array.spec.forfeit(rules, reward)
        self._forgive_illegal, self._restart_at_once = forgive_illegal, restart_at_once
        self._interrupted = False

    __setstate__ = learner_tables_state

    @property
    def players(self) -> list[Player]:
        return self.opponents.players

    def set_opponents(self, opponent: Opponents) -> None:
        with self.array.lock:
            self.opponents.replace(opponent, self.lineups["occupants"][:, : self.array.rules.players])
            if self.opponents.needs_history:
                self.array.keep_history()

    def reset(self, key: int | None, games: Sequence[Game] = ()) -> Report:
        """Start each table's next episode, or with a key, the first of new streams.

        With `games`, an equal share of the tables starts from each, and keeps its own random streams.
        """
        with self.array.lock:
            if key is not None:
                self.array.start(key, episode=-1)
            self.array.tables["over"] = True
            self.lineups["redeals"] = 0
            if games:
                self._seat_games(games)
            report = self._run(no_moves(self.array.size))
            self.array.log.forget_finished()
            return report

    def abandon(self, chosen: Flags) -> Report:
        """Start the next episode at these tables, and leave the others as they are."""
        with self.array.lock:
            self.array.tables["over"] |= chosen
            return self._run(no_moves(self.array.size))

    def step(self, actions: Any, idle: Flags | None = None) -> Report:
        """The `idle` tables make no move, though their actions are checked too."""
        with self.array.lock:
            if self._interrupted:
                raise interrupted()
            moves = self.array.checked(actions, self._forgive_illegal)
            if idle is not None:
                moves[idle] = NO_MOVE
            return self._run(moves)

    def state(self) -> dict[str, Any]:
        """Every table and who sits at it, as JSON values."""
        tables = [table_to_values(self.array.spec, table) for table in self.array.tables]
        state = {"tables": tables, **{name: self.lineups[name].tolist() for name in LINEUP.names or ()}}
        return state | ({"log": self.array.log.entries()} if self.array.history else {})

    def restore(self, state: dict[str, Any]) -> None:
        """Go back to a `state`, which is checked like any saved game."""
        array, lineups = self.array, self.lineups
        tables = [table_from_values(array.spec, array.rules, values) for values in state["tables"]]
        array.tables.view(np.uint8)[:] = np.concatenate([table.view(np.uint8) for table in tables])
        array.forget()
        if array.history and "log" in state:
            for row, entries in zip(array.rows, state["log"], strict=True):
                array.log.write_earlier(row, [tuple(entry) for entry in entries])
        for name in LINEUP.names or ():
            lineups[name] = state[name]
        known = (lineups["occupants"] >= LEARNER) & (lineups["occupants"] < len(self.players))
        to_move = (lineups["learner"] == array.tables["player"]) & ~array.tables["over"]
        require(known.all() and to_move.all(), "its saved seats do not agree with its saved tables")

    def _seat_games(self, games: Sequence[Game]) -> None:
        array = self.array
        keys, episodes = array.tables["key"].copy(), array.tables["episode"] + 1
        shares = array.copy_games(games)
        array.tables["key"], array.tables["episode"] = keys, episodes
        array.forget()
        for share, game in zip(shares, games, strict=True) if array.history else ():
            array.log.write_earlier(share, episode_of(game).entries())
        array.spec.kernel(draw_lineups)(array.tables, self.lineups, self.opponents.draw)
        self.lineups["paid"] = array.tables["net"][array.rows, self.lineups["learner"]]  # Earlier hands.

    def _run(self, moves: Numbers) -> Report:
        array, report, seats = self.array, self._empty_report(), self.lineups["learner"].astype(np.int64)
        kernel, settings = (
            array.spec.kernel(play_learner),
            (self._reward, self._forfeit, self._restart_at_once),
        )

        stride = max(1, moves_a_call(array) // array.rules.players)  # A move for each seat, at the least.

        def play(rows: Numbers, moves: Numbers) -> int:
            log, pool, waiting = array.log.with_room(), self.opponents.draw, 0
            for start in range(0, len(rows), stride):
                part = rows[start : start + stride], moves[start : start + stride]
                if (more := kernel(array.tables, log, self.lineups, pool, *part, *settings, report)) < 0:
                    raise never_moves()
                waiting += more
            return waiting

        def ask(number: int, turns: Turns) -> Numbers:
            self.opponent_steps += len(turns.rows)
            return self.players[number].steps(turns.against(self.lineups["learner"]))

        self._interrupted = True  # Until the learner is to move at every table.
        if play(array.rows, moves):
            serve(array, array.rows, self.lineups, ask, play)
        result = report if array.encoding.is_plain else self._encoded(report, seats)
        self._interrupted = False
        return result

    def _empty_report(self) -> Report:
        """The kernel writes plain observations itself. For another encoding, it keeps the finished tables."""
        array, size, is_plain = self.array, self.array.size, self.array.encoding.is_plain
        return Report(
            np.empty((size * is_plain, array.observation_size), np.float32),
            np.empty((size * is_plain, array.action_count), np.bool_),
            np.zeros(size, np.float32),
            np.zeros(size, np.bool_),
            np.zeros(size, np.bool_),
            np.zeros(size, np.bool_),
            np.empty(size),
            np.empty(size, np.int64),
            np.empty((size * (self._restart_at_once and is_plain), array.observation_size), np.float32),
            np.empty(size * (self._restart_at_once and not is_plain), array.tables.dtype),
        )

    def _encoded(self, report: Report, seats_before: Numbers) -> Report:
        array = self.array
        observations, masks = array.view(array.rows, self.lineups["learner"].astype(np.int64))
        finals = np.empty((len(report.finished), array.observation_size), np.float32)
        if len(finals) and len(ended := report.terminated.nonzero()[0]):
            finals[ended] = array.view(ended, seats_before[ended], report.finished)[0]
        return report._replace(observations=observations, masks=masks, final_observations=finals)
