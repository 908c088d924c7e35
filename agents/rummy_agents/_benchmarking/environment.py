"""The tables that a user's learner gets. They count its steps against the trial's budget."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rummy_agents._benchmarking.self_play.own_players import require_own
from rummy_agents._benchmarking.tasks import Task
from rummy_env._support.arrays import Floats, Numbers
from rummy_env._support.checks import IllegalMoveError, InputError
from rummy_env.batch import Batch, Step
from rummy_env.players import Opponents, PlayerError, PlayerLike
from rummy_env.sb3 import RummyVecEnv

Spend = Callable[[int], None]


class CountedBatch(Batch):
    def __init__(self, task: Task, spend: Spend, tables: int, **options: Any) -> None:
        self._task, self._spend = task, spend
        super().__init__(task.rules, tables, reward=task.reward, **options)

    def step(self, actions: Any, out: Step | None = None, *, final: bool = False) -> Step:
        self._spend(self.size)
        return super().step(actions, out, final=final)

    def ask(self, player: PlayerLike) -> Numbers:
        require_own(player, self._task)
        return super().ask(player)

    def play_out(self, bot: PlayerLike = "expert", actions: Any = None) -> Floats:
        raise InputError("A trial cannot count the steps of play_out: make each move with step")


class CountedEnv(RummyVecEnv):
    """In self-play the opponents' decisions count too, as soon as they are made."""

    def __init__(self, task: Task, spend: Spend, tables: int, opponent: Opponents, **options: Any) -> None:
        self._task, self._spend = task, spend
        require_own(opponent, task)
        super().__init__(tables, opponent, rules=task.rules, reward=task.reward, **options)

    def set_opponents(self, opponent: Opponents) -> None:
        require_own(opponent, self._task)
        super().set_opponents(opponent)

    def reset(self) -> Floats:
        observations = super().reset()
        self._count_opponents()
        return observations

    def step_wait(self) -> Any:
        self._spend(self.num_envs)
        try:
            step = super().step_wait()
        except PlayerError:
            raise
        except IllegalMoveError as error:
            game = self.game(self._first_wrong())
            raise PlayerError(f"The learner gave no legal move in training. {error}", game) from error
        self._count_opponents()
        return step

    def _count_opponents(self) -> None:
        steps, self._tables.opponent_steps = self._tables.opponent_steps, 0
        if self._task.is_self_play:
            self._spend(steps)

    def _first_wrong(self) -> int:
        """The first table with an illegal action; table 0 if the actions have the wrong form."""
        try:
            pairs = zip(np.asarray(self._actions).tolist(), self.action_masks(), strict=True)
            return next(row for row, (action, mask) in enumerate(pairs) if action not in mask.nonzero()[0])
        except (TypeError, ValueError, RuntimeError, StopIteration):
            return 0
