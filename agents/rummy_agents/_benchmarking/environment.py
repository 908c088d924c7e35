"""The environment that a user's learner gets."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rummy_agents._benchmarking.tasks import Task
from rummy_env._players import Opponents, PlayerError
from rummy_env._support.checks import IllegalMoveError
from rummy_env.sb3 import RummyVecEnv


class CountedEnv(RummyVecEnv):
    """A `RummyVecEnv` that calls `spend` with the number of decisions before each step."""

    def __init__(
        self,
        task: Task,
        opponents: Opponents,
        spend: Callable[[int], None],
        tables: int,
        seed: int,
        encoding: str,
    ) -> None:
        self._spend = spend
        super().__init__(
            tables,
            opponents,
            seed=seed,
            rules=task.rules,
            reward=task.reward,
            illegal_action="raise",
            encoding=encoding,
        )

    def step_async(self, actions: Any) -> None:
        self._offered = actions
        super().step_async(actions)

    def step_wait(self) -> Any:
        self._spend(self.num_envs)
        try:
            return super().step_wait()
        except PlayerError:
            raise
        except IllegalMoveError as error:
            game = self.game(self._first_wrong())
            raise PlayerError(f"The learner gave no legal move in training. {error}", game) from error

    def _first_wrong(self) -> int:
        """The first table with an illegal action; table 0 if the actions have the wrong form."""
        try:
            pairs = zip(np.asarray(self._offered).tolist(), self.action_masks(), strict=True)
            return next(row for row, (action, mask) in enumerate(pairs) if action not in mask.nonzero()[0])
        except (TypeError, ValueError, RuntimeError, StopIteration):
            return 0
