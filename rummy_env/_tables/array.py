"""Many tables in one array: what `Batch` and the vector environments have in common."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rummy_env._engine import kernels
from rummy_env._engine.table import Tables, converted, copy_tables
from rummy_env._games import spec_of
from rummy_env._games.episode import Episode
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import IllegalMoveError, require, whole_number
from rummy_env._support.memory import require_memory
from rummy_env.game import Game, action_number, episode_of, game_of
from rummy_env.rules import BaseRules

_BYTES_A_HISTORY = 4096  # A `Game` before its first move.


class TableArray:
    """The tables themselves and, with `history`, a `Game` beside each that remembers its moves."""

    def __init__(self, rules: BaseRules, size: int, history: bool = False) -> None:
        self.rules, self.spec = rules, spec_of(rules)
        self.size = whole_number("the number of tables", size, 1)
        self.observation_size = self.spec.observation_size(rules.players)
        self.action_count = len(self.spec.actions)
        # A loop holds the last step's arrays while the next step's are made.
        outputs = 4 * self.observation_size + self.action_count + 12 * rules.players + 10
        self.bytes_a_table = self.spec.table_type.itemsize + 2 * outputs + history * _BYTES_A_HISTORY
        require_room(self.size, self.bytes_a_table)
        self.tables = self.spec.new_tables(rules, self.size)
        self.rows = np.arange(self.size, dtype=np.int64)
        self.history = history
        self._games: list[Game] = []
        self._finished: dict[int, Game] = {}

    @classmethod
    def around(cls, game: Game) -> "TableArray":
        """An array of one, which is this game's own table."""
        array = cls(game.rules, 1, history=True)
        array.tables, array._games = episode_of(game).tables, [game]
        return array

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.tables = converted(self.tables, self.spec.table_type)

    def start(self, key: int, numbers: Numbers | None = None, episode: int = 0) -> None:
        """Deal. A table's deals follow from the key and its number, which is its row by default."""
        self.spec.kernel(kernels.start)(self.tables, key, self.rows if numbers is None else numbers, episode)
        self.forget()

    def seat_games(self, games: Sequence[Game]) -> None:
        self.tables.view(np.uint8)[:] = np.concatenate(
            [episode_of(game).tables.view(np.uint8) for game in games]
        )
        self._games = [game.copy() for game in games] if self.history else []

    def forget(self) -> None:
        """Start every history again from the table as it stands."""
        self._games = [self._snapshot(row) for row in range(self.size)] if self.history else []
        self.forget_finished()

    def forget_finished(self) -> None:
        self._finished = {}

    def remember(self, rows: Numbers, actions: Numbers) -> None:
        """Follow the tables through one move each, and on into a new episode where one began."""
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            game = self._games[row]
            if self._finished.get(row) is not game:
                episode_of(game).try_move(action)
            table = self.tables[row]
            if table["over"] or table["episode"] != episode_of(game).table["episode"]:
                self._finished[row] = game
            if table["episode"] != episode_of(game).table["episode"]:
                self._games[row] = self._snapshot(row)

    def game(self, row: int) -> Game:
        row = whole_number("the table", row, 0, self.size - 1)
        return self._games[row].copy() if self.history else self._snapshot(row)

    def finished_game(self, row: int) -> Game | None:
        require(self.history, "Finished games are kept only with history=True")
        game = self._finished.get(whole_number("the table", row, 0, self.size - 1))
        return game and game.copy()

    def _snapshot(self, row: int) -> Game:
        tables = copy_tables(self.tables[row : row + 1])
        tables["over"] &= tables["hand_over"]  # A forfeit ends the episode, but the game stands as it was.
        return game_of(Episode(self.rules, tables))

    def view(self, rows: Numbers, players: Numbers, tables: Tables | None = None) -> tuple[Floats, Flags]:
        """What these players see in these rows of our tables, or of others under the same rules."""
        tables = self.tables if tables is None else tables
        observations = np.empty((len(rows), self.observation_size), np.float32)
        masks = np.empty((len(rows), self.action_count), np.bool_)
        self.spec.kernel(kernels.view)(tables, rows, players, observations, masks)
        return observations, masks

    def movers(self, rows: Numbers) -> Numbers:
        return self.tables["player"][rows].astype(np.int64)

    def states(self) -> Floats:
        out = np.empty((self.size, self.spec.state_size(self.rules.players)), np.float32)
        self.spec.kernel(kernels.states)(self.tables, out)
        return out

    def checked(self, actions: Any, forgive_illegal: bool = False) -> Numbers:
        """An action for each table, fit for compiled code. Raises before any table has moved."""
        numbers = whole_numbers(actions, self.size)
        excused = self.action_count if forgive_illegal else 0
        row = self.spec.kernel(kernels.first_illegal)(self.tables, self.rows, numbers, excused)
        if row < 0:
            return numbers
        try:
            action = action_number(np.asarray(actions)[row], self.action_count)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"At table {row}: {error}") from None
        raise episode_of(self._snapshot(row)).refusal(action, f" at table {row}")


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
