"""Python's side of the move log: making room in it, and reading games from it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.log import HEAD, MOVE, NO_EPISODE, Log, last_moves
from rummy_env._engine.table import Tables, copy_tables
from rummy_env._games.episode import Entry, Episode
from rummy_env._support.arrays import Numbers
from rummy_env._support.memory import require_memory
from rummy_env.games import spec_of
from rummy_env.rules import BaseRules

FIRST_ROOM = 64  # Moves on a page. It doubles whenever an episode needs more.
_MOVES_A_STEP = 16  # Kernels count on room for so many.


class History:
    """The log of `size` tables. With a size of 0 it is off."""

    def __init__(self, rules: BaseRules, size: int) -> None:
        self.rules = rules
        starts = np.zeros((size, 2), spec_of(rules).table_type)
        self._log = Log(np.zeros(size, HEAD), starts, np.zeros((size, 2, FIRST_ROOM), MOVE))
        # By table and page, the episode last read. Reading it again replays only the moves since.
        self._read: dict[tuple[int, int], Episode] = {}

    def with_room(self, moves: int = _MOVES_A_STEP) -> Log:
        """The log, for a kernel that may add so many moves to each page."""
        heads, _, old = self._log
        if len(heads) and (needed := int(heads["lengths"].max()) + moves) > old.shape[2]:
            room = 1 << (needed - 1).bit_length()
            require_memory(2 * len(heads) * room * MOVE.itemsize, f"The history of {len(heads):,} tables")
            new = np.zeros((len(heads), 2, room), MOVE)
            new.view(np.uint8)[:, :, : old.shape[2] * MOVE.itemsize] = old.view(np.uint8)
            self._log = self._log._replace(moves=new)
        return self._log

    def start_from(self, tables: Tables) -> None:
        """Forget everything, and start each history from its table as it stands."""
        heads, starts, _ = self._log
        if len(heads):
            self._read = {}
            heads["page"], heads["lengths"], heads["starts_at"] = 0, (0, NO_EPISODE), 0
            starts.view(np.uint8)[:, : tables.itemsize] = tables.view(np.uint8).reshape(len(tables), -1)

    def forget_finished(self) -> None:
        heads = self._log.heads
        heads["lengths"][np.arange(len(heads)), 1 - heads["page"]] = NO_EPISODE

    def write(self, rows: Any, episode: Episode, page: int = 0) -> None:
        """Give these tables an episode's history. Straight after `start_from`, page 0 is the one in play."""
        heads, starts, moves = self.with_room(episode.length)
        heads["lengths"][rows, page], heads["starts_at"][rows, page] = episode.length, episode.start_at
        starts[rows, page] = episode.start[0]
        moves[rows, page, : episode.length] = np.array(episode.entries(), MOVE)

    def write_earlier(self, rows: Any, entries: list[Entry]) -> None:
        """After `start_from`, let these be the moves that led up to these tables' starts."""
        heads, _, moves = self.with_room(len(entries))
        heads["lengths"][rows, 0] = heads["starts_at"][rows, 0] = len(entries)
        moves[rows, 0, : len(entries)] = np.array(entries, MOVE)

    def entries(self) -> list[list[Entry]]:
        """Each table's moves so far in the episode in play."""
        heads, _, moves = self._log
        return [
            moves[row, page, : heads["lengths"][row, page]].tolist() for row, page in enumerate(heads["page"])
        ]

    def episode(self, row: int, finished: bool = False) -> Episode | None:
        """The episode in play, or the one before it. It is not the caller's to play on."""
        heads, starts, moves = self._log
        page = int(heads["page"][row]) ^ finished
        length, start = int(heads["lengths"][row, page]), starts[row, page : page + 1]
        if length == NO_EPISODE:
            return None
        episode = self._read.get((row, page))
        if episode is None or episode.table["episode"] != start["episode"][0]:
            episode = Episode(self.rules, copy_tables(start))
            episode.set_earlier(moves[row, page, : heads["starts_at"][row, page]].tolist())
            self._read[row, page] = episode
        for action in moves["action"][row, page, episode.length : length].tolist():
            episode.try_move(action)
        return episode

    def last_moves(self, count: int, viewers: Numbers, tables: Tables, rows: Numbers) -> NDArray[np.int16]:
        out = np.empty((len(rows), count, 4), np.int16)
        spec_of(self.rules).kernel(last_moves)(tables, self._log, rows, viewers.astype(np.int64), out)
        return out

    def __getstate__(self) -> dict[str, Any]:
        return {"rules": self.rules, **self._log._asdict()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.rules, self._read = state["rules"], {}
        starts = spec_of(self.rules).unpickled(self.rules, state["starts"].ravel()).reshape(-1, 2)
        self._log = Log(state["heads"].astype(HEAD), starts, state["moves"].astype(MOVE))
