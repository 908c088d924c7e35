"""Many tables in one array: what `Batch` and the vector environments have in common."""

import threading
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine import kernels
from rummy_env._engine.log import MAX_LAST_MOVES, MOVE
from rummy_env._engine.table import Tables, copy_tables
from rummy_env._games.episode import Episode
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import IllegalMoveError, require, whole_number
from rummy_env._support.memory import require_memory
from rummy_env._tables.history import FIRST_ROOM, History
from rummy_env.game import Game, action_number, episode_of, game_of
from rummy_env.games import encoding_of, spec_of
from rummy_env.rules import BaseRules


class TableArray:
    """The tables, the encoding that their owner sees them in and, with `history`, the log of their moves.

    Kernels release the GIL, so whoever uses an array that a user can reach holds its `lock`.
    """

    def __init__(self, rules: BaseRules, size: int, history: bool = False, encoding: str = "plain") -> None:
        self.rules, self.spec = rules, spec_of(rules)
        self.encoding = encoding_of(rules, encoding)
        self.size = whole_number("the number of tables", size, 1)
        self.observation_size, self.action_count = self.encoding.observation_size, self.encoding.action_count
        table, outputs = self.spec.table_type.itemsize, 4 * self.observation_size + self.action_count
        # A loop holds the last step's arrays while the next step's are made.
        self.bytes_a_table = table + 2 * (outputs + 12 * rules.players + 10)
        self.bytes_a_table += history * 2 * (table + FIRST_ROOM * MOVE.itemsize)
        require_room(self.size, self.bytes_a_table)
        self.tables = self.spec.new_tables(rules, self.size)
        self.rows = np.arange(self.size, dtype=np.int64)
        self.history, self.log = history, History(rules, self.size * history)
        self.lock = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        with self.lock:
            return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        games, finished = state.pop("_games", None), state.pop("_finished", {})
        vars(self).update(state, lock=threading.RLock())
        self.pickled_type = self.tables.dtype  # For whoever kept some of its tables as bytes.
        self.tables = self.spec.unpickled(self.rules, self.tables)
        if games is not None:  # Release 0.1.0 kept a `Game` beside each table.
            self.encoding, self.log = encoding_of(self.rules), History(self.rules, len(games))
            self.forget()
            for page, by_row in enumerate([dict(enumerate(games)), finished]):
                for row, game in by_row.items():
                    self.log.write(row, episode_of(game), page)

    def start(self, key: int, numbers: Numbers | None = None, episode: int = 0) -> None:
        """Deal. A table's deals follow from the key and its number, which is its row by default."""
        self.spec.kernel(kernels.start)(self.tables, key, self.rows if numbers is None else numbers, episode)
        self.forget()

    def restart(self) -> None:
        """Deal each table's next episode."""
        self.spec.kernel(kernels.restart)(self.tables, self.log.with_room())

    def keep_history(self) -> None:
        if not self.history:
            self.history, self.log = True, History(self.rules, self.size)
            self.forget()

    def require_whole_history(self, name: str) -> None:
        """For a player that needs `last_moves`. Before the first move, the log can still be switched on."""
        is_whole = self.history or not self.tables["moves"].any()
        require(is_whole, f"{name} needs last_moves, but the moves so far were not kept: give history=True")
        self.keep_history()

    def forget(self) -> None:
        """Start every history again from the table as it stands."""
        self.log.start_from(self.tables)

    def copy_games(self, games: Sequence[Game]) -> list[slice]:
        """Copy each game's table to an equal share of ours, and give the shares. The log is left behind."""
        edges = [index * self.size // len(games) for index in range(len(games) + 1)]
        sources = np.stack([episode_of(game).tables.view(np.uint8) for game in games])
        self.tables.view(np.uint8)[:] = sources.repeat(np.diff(edges), axis=0).ravel()
        return [slice(*share) for share in pairwise(edges)]

    def episode(self, row: int) -> Episode:
        """A table with its history, if that is kept. It is not the caller's to play on."""
        if logged := self.history and self.log.episode(row):
            return logged
        tables = copy_tables(self.tables[row : row + 1])
        tables["over"] &= tables["hand_over"]  # A forfeit ends the episode, but the game stands as it was.
        return Episode(self.rules, tables)

    def game(self, row: int) -> Game:
        with self.lock:
            return game_of(self.episode(self._row(row)).copy())

    def finished_game(self, row: int) -> Game | None:
        require(self.history, "Finished games are kept only with history=True")
        with self.lock:
            row = self._row(row)
            episode = self.log.episode(row, finished=not self.tables["over"][row])
            return game_of(episode.copy()) if episode else None

    def last_moves(self, count: int, viewers: Numbers, rows: Numbers | None = None) -> NDArray[np.int16]:
        """At these rows, or at all."""
        require(self.history, "The order of moves is kept only with history=True")
        count = whole_number("count", count, 1, MAX_LAST_MOVES)
        with self.lock:
            return self.log.last_moves(count, viewers, self.tables, self.rows if rows is None else rows)

    def view(self, rows: Numbers, players: Numbers, tables: Tables | None = None) -> tuple[Floats, Flags]:
        """What these players see in these rows of our tables, or of others under the same rules."""
        return self.encoding.view(self.tables if tables is None else tables, rows, players)

    def movers(self, rows: Numbers) -> Numbers:
        return self.tables["player"][rows].astype(np.int64)

    def states(self) -> Floats:
        out = np.empty((self.size, self.spec.state_size(self.rules.players)), np.float32)
        with self.lock:
            self.spec.kernel(kernels.states)(self.tables, out)
        return out

    def checked(self, actions: Any, forgive_illegal: bool = False, threads: int = 1) -> Numbers:
        """From an action for each table to a row of moves, fit for compiled code. No table moves."""
        numbers = whole_numbers(actions, self.size)
        moves, row = self.encoding.true_moves(self.tables, self.rows, numbers, forgive_illegal, threads)
        if row < 0:
            return moves
        try:
            action = action_number(np.asarray(actions)[row], self.action_count)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"At table {row}: {error}") from None
        raise self.episode(row).refusal(action, f" at table {row}", self.encoding)

    def _row(self, row: int) -> int:
        return whole_number("the table", row, 0, self.size - 1)


class OneTable:
    """As much of a `TableArray` as a player needs, around a single game."""

    size = 1

    def __init__(self, game: Game) -> None:
        self._game, self.rules, self.tables = game, game.rules, episode_of(game).tables

    def episode(self, row: int) -> Episode:
        return episode_of(self._game)

    def game(self, row: int) -> Game:
        return self._game.copy()

    def last_moves(self, count: int, viewers: Numbers, rows: Numbers) -> NDArray[np.int16]:
        return self._game.last_moves(count, int(viewers[0]))[None]


def playable_games(games: Any, rules: BaseRules | None = None) -> list[Game]:
    """One game or several, all in play and under the same rules: these, if they are given."""
    games = [games] if isinstance(games, Game) else list(games) if isinstance(games, Iterable) else []
    require(games and all(isinstance(game, Game) for game in games), "Expected a Game, or a list of games")
    for index, game in enumerate(games):
        whose = "game 0" if rules is None else "the tables"
        require(game.rules == (rules or games[0].rules), f"Game {index} has other rules than {whose}")
        require(not game.is_over, f"Game {index} is over")
    return games


def whole_numbers(actions: Any, size: int) -> Numbers:
    """`size` actions as a new array of the one type that compiled code takes."""
    try:
        array = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError) as error:
        raise IllegalMoveError(f"Expected an array of {size} actions: {error}") from None
    if array.shape != (size,):
        raise IllegalMoveError(f"Expected actions of shape ({size},), not {array.shape}")
    if array.dtype.kind not in "iu":
        raise IllegalMoveError(f"Actions are whole numbers of at most 64 bits, not {array.dtype}")
    if isinstance(actions, list | tuple) and any(isinstance(action, bool | np.bool_) for action in actions):
        raise IllegalMoveError("Actions are whole numbers, not bool")
    return array.astype(np.int64)


def require_room(size: int, bytes_a_table: int) -> None:
    require_memory(size * bytes_a_table, f"A batch of {f'{size:,}' if size < 10**30 else 'so many'} tables")
