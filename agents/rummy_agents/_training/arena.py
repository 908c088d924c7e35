"""The tables that a run trains on, as one `VecEnv` whose observations are the network's inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv

from rummy_agents._networks.agent import encoder_for
from rummy_env._players import LearnerTables, PlayerLike, Report, Turns, as_player
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.seeds import key_of


class Arena(VecEnv):
    """Groups of tables, each under its own rules. It keeps totals itself, and so gives no infos."""

    render_mode = None

    def __init__(
        self,
        groups: Sequence[LearnerTables],
        network: str,
        seed: int,
        reward_scale: float = 1,
        win_bonus: float = 0,
    ) -> None:
        self._win_bonus = np.float32(win_bonus)
        self.groups, self._seed, self._reward_scale = groups, seed, np.float32(reward_scale)
        self._encoders = [encoder_for(network, group.array.rules) for group in groups]
        self._ends = np.cumsum([group.array.size for group in groups])
        self.input_size = self._encoders[0].size
        inputs = spaces.Box(-np.inf, np.inf, (self.input_size,), np.float32)
        super().__init__(int(self._ends[-1]), inputs, spaces.Discrete(groups[0].array.action_count))
        self._no_infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        self._totals = np.zeros(4)

    def reset(self) -> Floats:
        reports = [group.reset(key_of(self._seed, f"train {n}")) for n, group in enumerate(self.groups)]
        return self._show([(report.observations, report.masks) for report in reports])

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[dict[str, Any]]]:
        parts = np.split(self._actions, self._ends[:-1])
        reports = [group.step(actions) for group, actions in zip(self.groups, parts, strict=True)]
        for report in reports:
            self._count(report)
        inputs = self._show([(report.observations, report.masks) for report in reports])
        rewards = _joined([report.rewards for report in reports])
        rewards = (rewards + self._win_bonus * np.sign(rewards)) * self._reward_scale
        return inputs, rewards, _joined([report.terminated for report in reports]), self._no_infos

    def action_masks(self) -> Flags:
        return self._masks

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

    def state(self) -> list[dict[str, Any]]:
        """Every table and who sits at it, as JSON values."""
        return [group.state() for group in self.groups]

    def restore(self, state: list[dict[str, Any]]) -> Floats:
        """Go back to a `state`, which is checked like any saved game. Gives the inputs at that point."""
        for group, saved in zip(self.groups, state, strict=True):
            group.restore(saved)
        arrays = [group.array for group in self.groups]
        return self._show([array.view(array.rows, array.movers(array.rows)) for array in arrays])

    def _show(self, views: list[tuple[Floats, Flags]]) -> Floats:
        self._masks = _joined([masks for _, masks in views])
        return _joined([encode(*view) for encode, view in zip(self._encoders, views, strict=True)])

    def _count(self, report: Report) -> None:
        ended = report.terminated.nonzero()[0]
        columns = (report.episode_rewards, report.episode_steps, report.blocked)
        self._totals += (len(ended), *(column[ended].sum() for column in columns))

    # The rest of what a VecEnv must have.

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> Any:
        return getattr(self, method_name)()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        pass


def _joined(arrays: list[Any]) -> Any:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
