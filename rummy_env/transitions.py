"""Self-play on a `Batch`: from steps in which the seats take turns, to each seat's own transitions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine import crediting
from rummy_env._engine.crediting import ENDED, IN_PLAY, NOT_YET
from rummy_env._jit.compiling import kernel
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import flag, require, shown
from rummy_env._tables import whole_numbers
from rummy_env._tables.buffers import BufferPool
from rummy_env.batch import Batch, Step

__all__ = ["SeatTracker", "Transitions"]


@dataclass(slots=True, eq=False)
class Transitions:
    """For each table, the previous move of the seat that is now to move, and what came of it.

    A table has no row until that seat has moved once, so only the first few steps have fewer rows.
    """

    tables: Numbers
    seats: Numbers
    observations: Floats
    masks: Flags
    actions: Numbers
    rewards: Floats  # All that the seat was paid from that move until its next, or until the episode's end.
    terminated: Flags  # That move was the seat's last of its episode.
    next_observations: Floats  # Where terminated, it is of a new episode: do not bootstrap from it.
    next_masks: Flags
    extras: dict[str, NDArray[Any]]  # What was passed to `step` with that move.


class SeatTracker:
    """Steps a batch, and credits each reward to the last move of the seat that it is paid to.

    With `final=True`, a terminated row's next observation is the seat's last of the finished episode.
    """

    def __init__(self, batch: Batch, *, final: bool = False) -> None:
        require(isinstance(batch, Batch), f"A SeatTracker takes a Batch, not {shown(batch)}")
        self._batch, self._now, self._changes = batch, batch.observe(), batch._changes
        by_seat = self._now.rewards.shape
        self._earned, self._states = np.zeros(by_seat, np.float32), np.full(by_seat, NOT_YET, np.uint8)
        self._finals = (
            np.zeros((*by_seat, self._now.observations.shape[1]), np.float32)
            if flag("final", final)
            else None
        )
        self._columns: dict[Any, _Column] = {}

    def step(self, actions: Any, **extras: Any) -> tuple[Step, Transitions]:
        """As `Batch.step`. `extras` are arrays with a row for each table, such as log-probabilities.

        The arrays that it gives are shared with later results, so read them and do not write to them.
        """
        batch, before = self._batch, self._now
        require(
            batch._changes == self._changes, "The batch has moved without this SeatTracker: make a new one"
        )
        given: dict[Any, Any] = {
            0: before.observations,
            1: before.masks,
            2: whole_numbers(actions, len(batch)),
        }
        columns = self._fitting(given | {name: np.asarray(rows) for name, rows in extras.items()})
        step = batch.step(actions, final=self._finals is not None)
        if self._finals is not None:
            self._keep_finals(self._finals, before, step)

        movers, rewards, states = (
            (before.players, step.players),
            np.empty(len(batch), np.float32),
            np.empty(len(batch), np.uint8),
        )
        kernel(crediting.credit)(
            *movers, step.rewards, step.terminated, self._earned, self._states, rewards, states
        )
        earlier = {name: self._columns[name].exchange(rows, *movers) for name, rows in columns.items()}
        tables, ended, following = np.arange(len(batch)), states == ENDED, step.observations
        if self._finals is not None:
            following = following.copy()
            following[ended] = self._finals[tables[ended], step.players[ended]]
        self._now, self._changes = step, batch._changes

        rows: Any = slice(None) if states.all() else states != NOT_YET
        fields: Any = (
            tables,
            step.players,
            earlier[0],
            earlier[1],
            earlier[2],
            rewards,
            ended,
            following,
            step.masks,
        )
        values: list[Any] = [
            *(field[rows] for field in fields),
            {name: earlier[name][rows] for name in extras},
        ]
        return step, Transitions(*values)

    def _fitting(self, columns: dict[Any, NDArray[Any]]) -> dict[Any, NDArray[Any]]:
        for name, rows in columns.items():
            fits = rows.shape[:1] == (len(self._batch),) and rows.dtype.kind in "biuf"
            require(fits, f"{name} must hold numbers, with a row for each of {len(self._batch):,} tables")
        if not self._states.any():
            self._columns = {name: _Column(rows, self._batch.rules.players) for name, rows in columns.items()}
        forms = {name: (rows.shape, rows.dtype) for name, rows in columns.items()}
        same = forms == {
            name: (column.pool.shape, column.pool.dtype) for name, column in self._columns.items()
        }
        require(same, "Every step must be given the same extras as the first, in the same shapes and types")
        return columns

    def _keep_finals(self, finals: Floats, before: Step, step: Step) -> None:
        """Only for the seats that moved in the episode: another's last move is from an earlier one."""
        tables = np.flatnonzero(step.terminated)
        moved = self._states[tables] == IN_PLAY
        moved[np.arange(len(tables)), before.players[tables]] = True
        finals[tables] = np.where(moved[:, :, None], step.final_observations, finals[tables])  # type: ignore[arg-type]


class _Column:
    """One array of every seat's last move, held as bytes so that one kernel serves every type."""

    def __init__(self, rows: NDArray[Any], seats: int) -> None:
        self.pool = BufferPool(rows.shape, rows.dtype)
        self._held = np.zeros((len(rows), seats, rows.nbytes // len(rows)), np.uint8)

    def exchange(self, rows: NDArray[Any], movers: Numbers, next_movers: Numbers) -> NDArray[Any]:
        out = self.pool.empty()
        given, written = (
            array.reshape(len(rows), -1).view(np.uint8) for array in (np.require(rows, None, ["C", "W"]), out)
        )
        kernel(crediting.exchange)(movers, next_movers, given, self._held, written)
        return out
