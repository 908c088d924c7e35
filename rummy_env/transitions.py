"""Self-play on a `Batch`: from steps in which the seats take turns, to each seat's own transitions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine import crediting
from rummy_env._engine.crediting import ENDED, IN_PLAY, NOT_YET
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import flag, require, short_repr
from rummy_env._tables import TableArray, whole_numbers
from rummy_env._tables.buffers import BufferPool
from rummy_env._upgrade import held_tables_state
from rummy_env.batch import Batch, Step

__all__ = ["SeatTracker", "Transitions"]

_ACTIONS = "actions"  # No extra can have this name.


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
    """Steps a batch, and gives each seat its own transitions. A reward counts for that seat's last move.

    With `final=True`, a terminated row's next observation is the seat's last of the finished episode.
    """

    def __init__(self, batch: Batch, *, final: bool = False) -> None:
        require(isinstance(batch, Batch), f"A SeatTracker takes a Batch, not {short_repr(batch)}")
        self._batch, self._now, self._changes = batch, batch.observe(), batch._changes
        by_seat = self._now.rewards.shape
        self._earned, self._states = np.zeros(by_seat, np.float32), np.full(by_seat, NOT_YET, np.uint8)
        self._pools = [_pool(output.shape, output.dtype) for output in batch._outputs]
        self._columns: dict[str, _Column] = {}
        self._views = (_Observed if batch.encoding == "plain" else _Copied)(batch._array, self._now)
        self._finals: Floats | None = None
        if flag("final", final):
            self._finals = np.zeros((*by_seat, self._now.observations.shape[1]), np.float32)

    @property
    def batch(self) -> Batch:
        """The batch that it steps. `batch.observe()` gives the step to start from."""
        return self._batch

    def step(self, actions: Any, **extras: Any) -> tuple[Step, Transitions]:
        """As `Batch.step`. `extras` are arrays with a row for each table, such as log-probabilities.

        The arrays that it gives are shared with later results, so read them and do not write to them.
        """
        batch, before, size = self._batch, self._now, len(self._batch)
        require(
            batch._changes == self._changes, "The batch has moved without this SeatTracker: make a new one"
        )
        extras = {name: np.asarray(rows) for name, rows in extras.items()}
        columns = self._fitting({_ACTIONS: whole_numbers(actions, size), **extras})
        self._views.keep(before)
        out = Step(*[pool.empty() for pool in self._pools])
        step = self._now = batch.step(actions, out, final=self._finals is not None)
        self._changes = batch._changes
        if self._finals is not None:
            self._keep_finals(self._finals, before, step)

        movers = before.players, step.players
        rewards, states = np.empty(size, np.float32), np.empty(size, np.uint8)
        batch._array.spec.kernel(crediting.credit)(
            *movers, step.rewards, step.terminated, self._earned, self._states, rewards, states
        )
        tables, ended, following = np.arange(size), states == ENDED, step.observations
        if self._finals is not None:
            following = following.copy()
            following[ended] = self._finals[tables[ended], step.players[ended]]

        rows: Any = slice(None) if states.all() else states != NOT_YET
        earlier = {
            name: self._columns[name].exchange(given, *movers)[rows] for name, given in columns.items()
        }
        observations, masks = self._views.earlier(before, step)
        return step, Transitions(
            tables[rows],
            step.players[rows],
            observations[rows],
            masks[rows],
            earlier.pop(_ACTIONS),
            rewards[rows],
            ended[rows],
            following[rows],
            step.masks[rows],
            earlier,
        )

    def _fitting(self, columns: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        for name, rows in columns.items():
            fits = rows.shape[:1] == (len(self._batch),) and rows.dtype.kind in "biuf"
            require(fits, f"{name} must hold numbers, with a row for each of {len(self._batch):,} tables")
        if not self._states.any():
            self._columns = {name: _Column(self._batch._array, rows) for name, rows in columns.items()}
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


def _pool(shape: tuple[int, ...], dtype: Any) -> BufferPool:
    """When a step frees several arrays, the C library gives even those of 256 KB back to the system."""
    return BufferPool(shape, dtype, large=2**18)


class _Observed:
    """Each seat's last plain view. It keeps the table, which is a quarter the size, and observes it again."""

    def __init__(self, array: TableArray, step: Step) -> None:
        self._pools = [_pool(rows.shape, rows.dtype) for rows in (step.observations, step.masks)]
        self._array, self._starts = array, array.rows * array.rules.players
        self._as_bytes = np.dtype(f"V{array.tables.itemsize}")  # NumPy would copy a record field by field.
        self._held = array.tables.view(self._as_bytes).repeat(array.rules.players)

    __setstate__ = held_tables_state

    def keep(self, before: Step) -> None:
        self._held[self._starts + before.players] = self._array.tables.view(self._as_bytes)

    def earlier(self, before: Step, step: Step) -> tuple[Floats, Flags]:
        held = self._held.view(self._array.spec.table_type)
        observations, masks = (pool.empty() for pool in self._pools)
        self._array.encoding.write_view(held, self._starts + step.players, step.players, observations, masks)
        return observations, masks


class _Copied:
    """Each seat's last view under another encoding, which takes far longer to compute than to copy."""

    def __init__(self, array: TableArray, step: Step) -> None:
        self._observations, self._masks = _Column(array, step.observations), _Column(array, step.masks)

    def keep(self, before: Step) -> None:
        """`earlier` does that."""

    def earlier(self, before: Step, step: Step) -> tuple[Floats, Flags]:
        movers = before.players, step.players
        return self._observations.exchange(before.observations, *movers), self._masks.exchange(
            before.masks, *movers
        )


class _Column:
    """One array of every seat's last move, held as bytes so that one kernel serves every type."""

    def __init__(self, array: TableArray, rows: NDArray[Any]) -> None:
        self._spec, self.pool = array.spec, _pool(rows.shape, rows.dtype)
        self._held = np.zeros((len(rows), array.rules.players, rows.nbytes // len(rows)), np.uint8)

    def exchange(self, rows: NDArray[Any], movers: Numbers, next_movers: Numbers) -> NDArray[Any]:
        out = self.pool.empty()
        given, written = (
            array.reshape(len(rows), -1).view(np.uint8) for array in (np.require(rows, None, ["C", "W"]), out)
        )
        self._spec.kernel(crediting.exchange)(movers, next_movers, given, self._held, written)
        return out
