"""One learner on one task with one seed: all that the learner is given, and the count of its steps."""

import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rummy_agents._benchmarking.scores import Score, interim_score
from rummy_agents._benchmarking.self_play.own_players import ADVICE, require_own
from rummy_agents._benchmarking.tasks import Task
from rummy_agents._players.loading import resolve_opponents
from rummy_env._support.checks import InputError, require, whole_number
from rummy_env._support.seeds import derive_seed
from rummy_env.players import Opponents, Player
from rummy_env.transitions import SeatTracker

if TYPE_CHECKING:
    from rummy_env.sb3 import RummyVecEnv

CURVE_SHARE = 20  # A point of the curve plays this many times fewer deals than the final score.

Learner = Callable[..., Any]


class _BudgetSpent(InputError):
    pass


class Trial:
    """What a learner is called with. `folder` is its own, for anything that it wants to keep."""

    def __init__(self, task: Task, seed: int, folder: Path) -> None:
        self.task, self.seed, self.folder = task, seed, folder
        self._steps = self._envs = 0
        self._encodings: set[str] = set()  # Those that its steps are counted in.
        self._start: Any = None  # The clocks at its first step, so that loading libraries does not count.

    @property
    def steps_left(self) -> int:
        """What is left of the budget, which all of the trial's environments share."""
        return self.task.steps - self._steps

    def env(
        self, tables: int = 250, encoding: str = "plain", opponent: Opponents | None = None, **options: Any
    ) -> "RummyVecEnv":
        """The task's environment. A step costs one decision for each table, however many you make.

        A self-play task has no opponent: pass your own players, whose decisions count too. `options` are
        those of `RummyVecEnv`, such as `history`.
        """
        from rummy_agents._benchmarking.environment import CountedEnv

        opponent = self.opponents() if opponent is None else opponent
        options |= {"seed": self._next_seed(), "encoding": encoding}
        env = CountedEnv(self.task, self.spend, tables, opponent, **options)
        self._encodings.add(env.encoding)
        return env

    def tracker(self, tables: int = 250, encoding: str = "plain", *, history: bool = False) -> SeatTracker:
        """Tables at which the learner has every seat. A step costs one decision for each table."""
        from rummy_agents._benchmarking.environment import CountedBatch

        options = {"seed": self._next_seed(), "encoding": encoding, "history": history}
        batch = CountedBatch(self.task, self.spend, tables, **options)
        self._encodings.add(batch.encoding)
        return SeatTracker(batch)

    def spend(self, steps: int) -> None:
        """Count decisions that were made elsewhere, as on a `Batch` of your own or in a data set."""
        if whole_number("steps", steps, 0) > self.steps_left:
            raise _BudgetSpent(
                f"The budget of {self.task.steps:,} steps has {self.steps_left:,} left, too few for "
                f"{steps:,} more, and the learner has not yielded a player: watch trial.steps_left"
            )
        if self._start is None:
            self._start = _clocks()
        self._steps += int(steps)

    def opponents(self) -> list[tuple[Player, float]]:
        """The task's opponents, loaded, with their weights."""
        require(not self.task.is_self_play, f"{self.task.name} is a self-play task, with no bot. {ADVICE}")
        return resolve_opponents(self.task.opponents, self.task.rules, self.seed)

    def _next_seed(self) -> int:
        self._envs += 1
        return derive_seed(self.seed, f"trial {self._envs}")


def follow(
    trial: Trial, learner: Learner, settings: Mapping[str, Any]
) -> Iterator[tuple[Any, dict[str, Any], Score]]:
    """Run a learner. Gives its player, cost and score at each point of the curve, and at the end."""
    player, scored_at, points = None, None, 0
    try:
        players = learner(trial, **settings)
        for player in players if isinstance(players, Iterator) else [players]:
            reached, scored_at = trial._steps * trial.task.curve_points // trial.task.steps, None
            if reached > points:
                points, scored_at = reached, trial._steps
                yield _scored(trial, player)
    except _BudgetSpent:
        if player is None:
            raise
    if scored_at != trial._steps:
        yield _scored(trial, player)


def _scored(trial: Trial, player: Any) -> tuple[Any, dict[str, Any], Score]:
    require(player is not None, "The learner gave no player: yield or return one")
    require_own([(player, 1)], trial.task)
    before = _clocks()
    seconds, cpu_seconds = (0.0, 0.0) if trial._start is None else (before - trial._start).round(2).tolist()
    evaluation = interim_score(player, trial.task, max(1, trial.task.deals // CURVE_SHARE))
    if trial._start is not None:
        trial._start += _clocks() - before  # Evaluation takes none of the learner's time.
    return player, {"steps": trial._steps, "seconds": seconds, "cpu_seconds": cpu_seconds}, evaluation


def _clocks() -> Any:
    return np.array([time.monotonic(), time.process_time()])
