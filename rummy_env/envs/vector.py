"""The Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from rummy_env._engine.lineups import Report
from rummy_env._support.arrays import Flags, Floats
from rummy_env._support.checks import require, whole_number
from rummy_env._tables.array import require_room
from rummy_env.envs.many_tables import ManyTables
from rummy_env.envs.settings import Settings
from rummy_env.players import Opponents
from rummy_env.render._renderer import RENDER_MODES, STEPS_A_SECOND

_SPACE_BYTES_AN_ENTRY = 10  # A batched Box holds two float32 bounds and two flags for each entry.


class RummyVectorEnv(ManyTables, VectorEnv[Floats, Any, Any]):
    """The next step deals a finished table again, and ignores its action. Its mask allows action 0."""

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": RENDER_MODES,
        "render_fps": STEPS_A_SECOND,
    }

    def __init__(
        self,
        num_envs: int = 1,
        opponent: Opponents = "greedy",
        seat: int | None = None,
        history: bool = False,
        *,
        illegal_action: str = "raise",
        **keywords: Any,
    ) -> None:
        settings = Settings(illegal_action=illegal_action, **keywords)
        self.open_tables(num_envs, opponent, seat, history, settings, restart_at_once=False)
        array = self._tables.array
        require_room(array.size, array.bytes_a_table + _SPACE_BYTES_AN_ENTRY * array.observation_size)
        self.num_envs, self.render_mode = array.size, settings.render_mode
        self.single_observation_space = settings.observation_space()
        self.single_action_space = settings.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        require(
            not options or "reset_mask" not in options,
            "reset_mask is not supported: each table resets by itself",
        )
        VectorEnv.reset(self, seed=None if seed is None else whole_number("seed", seed, 0))
        report = self.reset_tables(seed, (options or {}).get("game"))
        return report.observations, self._infos(report)

    def step(self, actions: Any) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        report = self.step_tables(actions)
        report.masks[:, 0] |= report.terminated
        truncated = np.zeros(self.num_envs, np.bool_)
        return report.observations, report.rewards, report.terminated, truncated, self._infos(report)

    def render(self) -> tuple[Any, ...] | None:
        return tuple(self._frames()) if self.render_mode else None

    def _infos(self, report: Report) -> dict[str, Any]:
        infos = {
            "action_mask": report.masks.view(np.int8).copy(),
            "blocked": report.blocked,
            "illegal_action": report.illegal,
            "seat": self._tables.lineups["learner"].copy(),
            "opponents": self._tables.opponents.seated(self._tables.lineups, self._tables.array.rows),
            "episode_reward": self._tables.lineups["episode_reward"].copy(),
        }
        # Gymnasium pairs each key with one that tells which tables have it.
        present = np.ones((len(infos), self.num_envs), np.bool_)
        return infos | {f"_{key}": row for key, row in zip(infos, present, strict=True)}
