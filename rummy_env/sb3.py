"""A Stable-Baselines3 `VecEnv` over one array of tables."""

import time
from collections.abc import Sequence
from typing import Any

from rummy_env._support.checks import require_extra, whole_number

require_extra("train", "rummy_env.sb3", "stable_baselines3")

from stable_baselines3.common.vec_env import VecEnv  # noqa: E402

from rummy_env._players import Opponents  # noqa: E402
from rummy_env._support.arrays import Flags, Floats  # noqa: E402
from rummy_env.envs.many_tables import ManyTables  # noqa: E402
from rummy_env.envs.settings import Settings  # noqa: E402
from rummy_env.render._renderer import RENDER_MODES, STEPS_A_SECOND  # noqa: E402

__all__ = ["RummyVecEnv"]


class RummyVecEnv(ManyTables, VecEnv):
    """`num_envs` tables with the learner in one seat of each. A finished table is dealt again at once.

    Only a table whose hand or episode has just ended has anything in its info.
    """

    def __init__(
        self,
        num_envs: int = 256,
        opponent: Opponents = "greedy",
        seat: int | None = None,
        seed: int | None = None,
        history: bool = False,
        **keywords: Any,
    ) -> None:
        self.open_tables(
            num_envs, opponent, seat, history, settings := Settings(**keywords), restart_at_once=True
        )
        self.render_mode = settings.render_mode
        VecEnv.__init__(self, self._tables.array.size, settings.observation_space(), settings.action_space())
        self.metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": STEPS_A_SECOND}
        self._actions: Any = None
        self._opened = time.time()
        if seed is not None:
            self.seed(seed)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Set the seed of the next `reset`. All tables' streams follow from this one number."""
        return super().seed(None if seed is None else whole_number("seed", seed, 0))

    def reset(self) -> Floats:
        report = self.reset_tables(self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        return report.observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[dict[str, Any]]]:
        report = self.step_tables(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in report.blocked.nonzero()[0].tolist():
            infos[row]["blocked"] = True
        ended = report.terminated.nonzero()[0]
        seconds = round(time.time() - self._opened, 6)
        columns = (report.episode_rewards, report.episode_steps, report.blocked, report.illegal)
        for row, observation, reward, steps, blocked, illegal in zip(
            ended.tolist(),
            report.final_observations[ended],
            *(c[ended].tolist() for c in columns),
            strict=True,
        ):
            infos[row] = {
                "terminal_observation": observation,
                "TimeLimit.truncated": False,
                "episode": {"r": reward, "l": steps, "t": seconds},
                "blocked": blocked,
                "illegal_action": illegal,
            }
        return report.observations, report.rewards, report.terminated, infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError(f"Cannot set {attr_name}: the tables have no attributes of their own")

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"The tables have no method {method_name!r}, only 'action_masks'")
        masks = self.action_masks()
        return masks if indices is None else masks[list(self._get_indices(indices))]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """Episodes are reported as `Monitor` would, so evaluation need not warn of its absence."""
        return [wrapper_class.__name__ == "Monitor"] * len(list(self._get_indices(indices)))

    def get_images(self) -> Sequence[Any]:
        return self._frames()

    def render(self, mode: str | None = None) -> Any:
        return "\n\n".join(self._frames()) if self.render_mode == "ansi" else super().render(mode)

    def close(self) -> None:
        pass
