"""The tables that a run trains on, as one batch of the network's inputs."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.seeds import key_of
from rummy_env.players import LearnerTables, PlayerLike, Report, Turns, as_player


class Arena:
    """Groups of tables, each under its own rules. `inputs` and `masks` show the learner's next decisions."""

    inputs: Floats
    masks: Flags

    def __init__(
        self,
        groups: Sequence[LearnerTables],
        seed: int,
        reward_scale: float = 1,
        win_bonus: float = 0,
    ) -> None:
        self._win_bonus = np.float32(win_bonus)
        self.groups, self._seed, self._reward_scale = groups, seed, np.float32(reward_scale)
        self._ends = np.cumsum([group.array.size for group in groups])
        self.size, self.input_size = int(self._ends[-1]), groups[0].array.observation_size
        self._totals = np.zeros(4)

    def reset(self) -> Floats:
        reports = [group.reset(key_of(self._seed, f"train {n}")) for n, group in enumerate(self.groups)]
        self._show([(report.observations, report.masks) for report in reports])
        return self.inputs

    def step(self, actions: Numbers) -> tuple[Floats, Floats, Flags]:
        """Gives the next inputs, the rewards to learn from, and where an episode ended and another began."""
        parts = np.split(actions, self._ends[:-1])
        reports = [group.step(actions) for group, actions in zip(self.groups, parts, strict=True)]
        for report in reports:
            self._count(report)
        self._show([(report.observations, report.masks) for report in reports])
        rewards = _joined([report.rewards for report in reports])
        rewards = (rewards + self._win_bonus * np.sign(rewards)) * self._reward_scale
        return self.inputs, rewards, _joined([report.terminated for report in reports])

    def last_moves(self, count: int) -> Numbers:
        """As the learner has seen them. With a count of 0, the tables need no log."""
        if count == 0:
            return np.zeros((self.size, 0, 4), np.int16)
        arrays = [group.array for group in self.groups]
        return _joined([array.last_moves(count, array.movers(array.rows)) for array in arrays])

    def moves_of(self, teachers: Sequence[PlayerLike]) -> Numbers:
        """What each group's teacher would play in the learner's place."""
        return _joined(
            [
                as_player(teacher, group.array.rules).moves(
                    Turns(group.array, group.array.rows, group.lineups["episode_steps"] == 0)
                )
                for group, teacher in zip(self.groups, teachers, strict=True)
            ]
        )

    def take_totals(self) -> dict[str, float]:
        """Means over the episodes that have ended since the last call."""
        (episodes, *sums), self._totals = self._totals.tolist(), np.zeros(4)
        names = ("episode_reward", "episode_steps", "episode_blocked")
        return {name: total / episodes for name, total in zip(names, sums, strict=True)} if episodes else {}

    def copy_groups(self) -> list[LearnerTables]:
        """As they stand now, to take their `state()` later. The copies share their players with ours."""
        copies = [copy.copy(group) for group in self.groups]
        for group in copies:
            group.array, group.lineups = copy.deepcopy(group.array), group.lineups.copy()
        return copies

    def restore(self, state: list[dict[str, Any]]) -> None:
        """Go back to each group's `state()`, which is checked like any saved game."""
        for group, saved in zip(self.groups, state, strict=True):
            group.restore(saved)
        arrays = [group.array for group in self.groups]
        self._show([array.view(array.rows, array.movers(array.rows)) for array in arrays])

    def _show(self, views: list[tuple[Floats, Flags]]) -> None:
        self.inputs, self.masks = (_joined(list(arrays)) for arrays in zip(*views, strict=True))

    def _count(self, report: Report) -> None:
        ended = report.terminated.nonzero()[0]
        columns = (report.episode_rewards, report.episode_steps, report.blocked)
        self._totals += (len(ended), *(column[ended].sum() for column in columns))


def _joined(arrays: list[Any]) -> Any:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
