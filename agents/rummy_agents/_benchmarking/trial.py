"""One learner on one task with one seed: all that the learner is given, and the count of its steps."""

import time
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rummy_agents._benchmarking.tasks import Task, interim_score
from rummy_agents._evaluation.duel import Evaluation
from rummy_agents._players.agent import Agent
from rummy_agents._players.loading import resolve_opponents
from rummy_env._support.checks import InputError, require, whole_number
from rummy_env._support.seeds import derive_seed

if TYPE_CHECKING:
    from rummy_env.sb3 import RummyVecEnv

CURVE_POINTS = 10
CURVE_SHARE = 20  # A point of the curve plays this many times fewer deals than the final score.

Learner = Callable[..., Any]


class _BudgetSpent(InputError):
    pass


class Trial:
    """What a learner is called with. `folder` is its own, for anything that it wants to keep."""

    _encodings: Set[str] = frozenset()  # Those that `env` was asked for.

    def __init__(self, task: Task, seed: int, folder: Path) -> None:
        self.task, self.seed, self.folder = task, seed, folder
        self._steps = self._envs = 0
        self._origin: tuple[float, float] | None = None

    @property
    def steps_left(self) -> int:
        return self.task.steps - self._steps

    def env(self, tables: int = 250, encoding: str = "plain") -> "RummyVecEnv":
        """The task's environment. A step costs one decision for each table, however many you make."""
        from rummy_agents._benchmarking.environment import CountedEnv

        self._envs += 1
        seed = derive_seed(self.seed, f"trial {self._envs}")
        env = CountedEnv(self.task, self.opponents(), self.spend, tables, seed, encoding)
        self._encodings = {*self._encodings, env.encoding}
        return env

    def spend(self, steps: int) -> None:
        """Count decisions that were made outside `env`, as in self-play on a `Batch` or in a data set."""
        if whole_number("steps", steps, 0) > self.steps_left:
            raise _BudgetSpent(
                f"The budget of {self.task.steps:,} steps has {self.steps_left:,} left, too few for "
                f"{steps:,} more, and the learner has not yielded a player: watch trial.steps_left"
            )
        self._origin = self._origin or _clocks()
        self._steps += int(steps)

    def opponents(self) -> list[tuple[Agent, float]]:
        """The task's opponents, loaded, with their weights."""
        return resolve_opponents(self.task.opponents, self.task.rules, self.seed)

    def _spent(self) -> dict[str, Any]:
        """The clocks start at the first step, so loading libraries does not count."""
        now = _clocks()
        seconds, cpu = (round(end - start, 2) for start, end in zip(self._origin or now, now, strict=True))
        return {"steps": self._steps, "seconds": seconds, "cpu_seconds": cpu}

    @contextmanager
    def _clocks_stopped(self) -> Iterator[None]:
        before = _clocks()
        yield
        if self._origin:
            after = _clocks()
            self._origin = self._origin[0] + after[0] - before[0], self._origin[1] + after[1] - before[1]


def follow(
    trial: Trial, learner: Learner, settings: Mapping[str, Any]
) -> Iterator[tuple[Any, dict[str, Any], Evaluation]]:
    """Run a learner. Gives its player, cost and score at each tenth of the budget, and at the end."""
    player, scored_at, tenths = None, None, 0
    try:
        players = learner(trial, **settings)
        for player in players if isinstance(players, Iterator) else [players]:
            reached, scored_at = trial._steps * CURVE_POINTS // trial.task.steps, None
            if reached > tenths:
                tenths, scored_at = reached, trial._steps
                yield _scored(trial, player)
    except _BudgetSpent:
        if player is None:
            raise
    if scored_at != trial._steps:
        yield _scored(trial, player)


def _scored(trial: Trial, player: Any) -> tuple[Any, dict[str, Any], Evaluation]:
    require(player is not None, "The learner gave no player: yield or return one")
    spent = trial._spent()
    with trial._clocks_stopped():
        return player, spent, interim_score(player, trial.task, max(1, trial.task.deals // CURVE_SHARE))


def _clocks() -> tuple[float, float]:
    return time.monotonic(), time.process_time()
