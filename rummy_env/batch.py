"""Many tables, for learners: arrays in, arrays out, one compiled call a step."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rummy_env._engine import kernels
from rummy_env._engine.match import REWARDS
from rummy_env._games import rules_or_default
from rummy_env._jit.row_claims import ROWS_AT_ONCE
from rummy_env._jit.threads import MAX_THREADS, run_shared
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import flag, one_of, require, whole_number
from rummy_env._support.seeds import key_of
from rummy_env._tables import TableArray
from rummy_env._tables.buffers import BufferPool
from rummy_env.game import Game
from rummy_env.rules import BaseRules

__all__ = ["Batch", "Step"]


@dataclass(slots=True, eq=False)
class Step:
    """A row for each table. The first three show the player to move; the rest, what the move did."""

    observations: Floats
    masks: Flags
    players: Numbers
    rewards: Floats  # (size, players)
    terminated: Flags  # The episode ended, and the table was dealt again.
    blocked: Flags  # A hand ended with no winner.
    scores: Numbers  # (size, players)
    final_observations: Floats | None = None  # With `final=True`: (finished tables, players, observation).


class Batch:
    """`size` tables under the same rules.

    Table `i` depends on the seed, `i` and its own moves alone. With `history=True` each table also
    remembers its moves, for `game(i).history()` and for records, at the speed of a Python loop.
    """

    _in_use: bool  # Whether the tables' episodes have been shown or played.

    def __init__(
        self,
        rules: BaseRules | None = None,
        size: int = 1024,
        seed: int | None = 0,
        threads: int = 1,
        reward: str = "points",
        *,
        history: bool = False,
    ) -> None:
        self._reward = REWARDS.index(one_of("reward", reward, REWARDS))
        threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._array = array = TableArray(rules_or_default(rules), size, flag("history", history))
        self._threads = min(threads, math.ceil(array.size / ROWS_AT_ONCE))
        rows, by_seat = (array.size,), (array.size, array.rules.players)
        outputs = (
            ((array.size, array.observation_size), np.float32),
            ((array.size, array.action_count), np.bool_),
            (rows, np.int64),
            (by_seat, np.float32),
            (rows, np.bool_),
            (rows, np.bool_),
            (by_seat, np.int64),
        )
        self._outputs = [BufferPool(*output) for output in outputs]
        self._start(seed)

    @classmethod
    def from_games(
        cls,
        games: Iterable[Game],
        seed: int | None = 0,
        threads: int = 1,
        reward: str = "points",
        *,
        history: bool = False,
    ) -> Self:
        """Copies of these games, each with its own random streams. `seed` is for `sample`."""
        games = list(games) if isinstance(games, Iterable) else []
        require(games and all(isinstance(game, Game) for game in games), "from_games needs a list of games")
        for index, game in enumerate(games):
            require(game.rules == games[0].rules, f"Game {index} has other rules than game 0")
            require(not game.is_over, f"Game {index} is over")
        batch = cls(games[0].rules, len(games), seed, threads, reward, history=history)
        batch._array.seat_games(games)
        return batch

    @property
    def rules(self) -> BaseRules:
        return self._array.rules

    @property
    def size(self) -> int:
        return self._array.size

    def __len__(self) -> int:
        return self._array.size

    def reset(self, seed: int | None = None) -> Step:
        """Start each table's next episode, or with a seed, start the streams again.

        A new batch is dealt already, so its first `reset()` only shows the tables.
        """
        if seed is not None:
            self._start(seed)
        elif self._in_use:
            self._array.spec.kernel(kernels.restart)(self._array.tables)
            self._array.forget()
        self._in_use = True
        return self.observe()

    def observe(self) -> Step:
        """The tables as they stand, with no move made and so no rewards."""
        array = self._array
        players = array.movers(array.rows)
        rewards, terminated, blocked = (np.zeros(output.shape, output.dtype) for output in self._outputs[3:6])
        scores = array.tables["scores"][:, : array.rules.players].astype(np.int64)
        return Step(*array.view(array.rows, players), players, rewards, terminated, blocked, scores)

    def sample(self) -> Numbers:
        """A random legal action for each table."""
        actions = np.empty(self._array.size, np.int64)
        kernel = self._array.spec.kernel(kernels.sample)
        run_shared(kernel, self._threads, self._array.tables, self._key, self._samples, actions)
        self._samples += 1
        return actions

    def step(self, actions: Any, out: Step | None = None, *, final: bool = False) -> Step:
        """Make one move at every table. If any is illegal, it raises and no table changes.

        `out` is an earlier step whose arrays are to be written again. `final` asks for every
        player's last observation of each table that finishes.
        """
        array = self._array
        actions = array.checked(actions)
        step = Step(*[output.empty() for output in self._outputs]) if out is None else self._usable(out)
        finished = np.empty(array.size, array.tables.dtype) if final else array.tables[:0]
        kernel = array.spec.kernel(kernels.step)
        run_shared(kernel, self._threads, self._reward, array.tables, actions, finished, *_arrays(step))
        self._in_use = True
        step.final_observations = self._last_views(finished, step.terminated) if final else None
        if array.history:
            array.remember(array.rows, actions)
        return step

    def game(self, table: int) -> Game:
        """A copy of one table. Its history starts here, unless the batch has `history=True`."""
        return self._array.game(table)

    def finished_game(self, table: int) -> Game | None:
        """The last episode that ended at this table, whole. Needs `history=True`."""
        return self._array.finished_game(table)

    def states(self) -> Floats:
        """Each table's `Game.state()`."""
        return self._array.states()

    def _start(self, seed: int | None) -> None:
        self._key, self._samples, self._in_use = key_of(seed), 0, False
        self._array.start(self._key)

    def _usable(self, out: Step) -> Step:
        require(isinstance(out, Step), "out must be a Step that this batch returned")
        for array, output in zip(_arrays(out), self._outputs, strict=True):
            fits = (
                isinstance(array, np.ndarray) and array.shape == output.shape and array.dtype == output.dtype
            )
            require(
                fits and array.flags.carray, "out must hold writable arrays of this batch's shapes and types"
            )
        return out

    def _last_views(self, finished: Any, terminated: Flags) -> Floats:
        array, players = self._array, self.rules.players
        ended = np.flatnonzero(terminated)
        rows, seats = ended.repeat(players), np.tile(np.arange(players), len(ended))
        return array.view(rows, seats, finished)[0].reshape(len(ended), players, array.observation_size)


def _arrays(step: Step) -> tuple[Any, ...]:
    return (
        step.observations,
        step.masks,
        step.players,
        step.rewards,
        step.terminated,
        step.blocked,
        step.scores,
    )
