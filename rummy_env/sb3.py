"""For Stable-Baselines3: a `VecEnv` over one array of tables, and self-play."""

from __future__ import annotations

import copy
import time
from collections.abc import Sequence
from typing import Any

from rummy_env._support.checks import require, require_extra, short_repr, whole_number

require_extra("train", "rummy_env.sb3", "stable_baselines3")

from stable_baselines3.common.callbacks import BaseCallback  # noqa: E402
from stable_baselines3.common.vec_env import VecEnv  # noqa: E402

from rummy_env._engine.table import copy_tables  # noqa: E402
from rummy_env._support.arrays import Flags, Floats  # noqa: E402
from rummy_env.envs.many_tables import ManyTables  # noqa: E402
from rummy_env.envs.settings import Settings  # noqa: E402
from rummy_env.players import ModelPlayer, Opponents  # noqa: E402
from rummy_env.render._renderer import RENDER_MODES, STEPS_A_SECOND  # noqa: E402
from rummy_env.rules import BaseRules  # noqa: E402

__all__ = ["RummyVecEnv", "SelfPlayCallback"]


class RummyVecEnv(ManyTables, VecEnv):
    """`num_envs` tables with the learner in one seat of each. A finished table is dealt again at once.

    The default size suits Stable-Baselines3's own settings, whose buffer holds 2,048 steps of each table.
    Only a table whose hand or episode has just ended has anything in its info.
    """

    def __init__(
        self,
        num_envs: int = 8,
        opponent: Opponents = "greedy",
        seat: int | None = None,
        seed: int | None = None,
        history: bool = False,
        *,
        illegal_action: str = "raise",
        **keywords: Any,
    ) -> None:
        settings = Settings(illegal_action=illegal_action, **keywords)
        self.open_tables(num_envs, opponent, seat, history, settings, restart_at_once=True)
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
        games = [options.get("game") for options in self._options]
        report = self.reset_tables(self._seeds[0], games if any(games) else None)
        self._reset_seeds()
        self._reset_options()
        return report.observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[dict[str, Any]]]:
        lineups = copy_tables(self._tables.lineups)  # The step seats new opponents at a finished table.
        report = self.step_tables(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in report.blocked.nonzero()[0].tolist():
            infos[row]["blocked"] = True
        ended = report.terminated.nonzero()[0]
        seconds = round(time.time() - self._opened, 6)
        columns = (report.episode_rewards, report.episode_steps, report.blocked, report.illegal)
        for row, observation, reward, steps, blocked, illegal, opponents in zip(
            ended.tolist(),
            report.final_observations[ended],
            *(c[ended].tolist() for c in columns),
            self._tables.opponents.seated(lineups, ended),
            strict=True,
        ):
            infos[row] = {
                "terminal_observation": observation,
                "TimeLimit.truncated": False,
                "episode": {"r": reward, "l": steps, "t": seconds},
                "blocked": blocked,
                "illegal_action": illegal,
                "opponents": opponents,
            }
        return report.observations, report.rewards, report.terminated, infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError(f"Cannot set {attr_name}: the tables have no attributes of their own")

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        if method_name == "set_opponents":
            require(indices is None, "All tables share one pool of opponents: leave out indices")
            self.set_opponents(*args, **kwargs)
            return [None] * self.num_envs
        if method_name != "action_masks":
            raise AttributeError(
                f"The tables have no method {method_name!r}, only action_masks and set_opponents"
            )
        masks = self.action_masks()
        return masks if indices is None else masks[list(self._get_indices(indices))]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """True for `Monitor`, because this environment reports episodes in the same way."""
        return [wrapper_class.__name__ == "Monitor"] * len(list(self._get_indices(indices)))

    def get_images(self) -> Sequence[Any]:
        return self._frames()

    def render(self, mode: str | None = None) -> Any:
        return "\n\n".join(self._frames()) if self.render_mode == "ansi" else super().render(mode)

    def close(self) -> None:
        pass


class SelfPlayCallback(BaseCallback):
    """Every `every` steps, adds a snapshot of a MaskablePPO learner to its environment's opponents.

    The newest `keep` snapshots sample their moves, and together get `share` of the seats. The environment's
    other opponents get the rest, and stay first in the pool.
    """

    def __init__(self, every: int = 250_000, keep: int = 4, share: float = 0.5) -> None:
        super().__init__()
        self.every, self.keep = whole_number("every", every, 1), whole_number("keep", keep, 1)
        is_share = isinstance(share, int | float) and 0 < share <= 1
        require(is_share, f"share must be above 0 and at most 1, not {short_repr(share)}")
        self.share = share
        self._last: int | None = None

    def _on_rollout_start(self) -> None:
        steps, env = self.model.num_timesteps, self.training_env
        if self._last is not None and 0 <= steps - self._last < self.every:
            return
        self._last = steps
        pool = env.get_attr("opponents", 0)[0]
        others = [(player, weight) for player, weight in pool if not isinstance(player, _Snapshot)]
        snapshots = [player for player, _ in pool if isinstance(player, _Snapshot)]
        snapshots = [*snapshots, _Snapshot.of(self.model, env.get_attr("rules", 0)[0])][-self.keep :]
        scale = (1 - self.share) / (sum(weight for _, weight in others) or 1)
        pool = [(player, weight * scale) for player, weight in others]
        env.env_method("set_opponents", pool + [(one, self.share / len(snapshots)) for one in snapshots])

    def _on_step(self) -> bool:
        return True


class _Snapshot(ModelPlayer):
    sample = True

    @classmethod
    def of(cls, model: Any, rules: BaseRules) -> _Snapshot:
        live = cls(model, rules, f"self at step {model.num_timesteps:,}")
        # Neither is needed for play, and the last distribution holds tensors that torch refuses to copy.
        left_out = (live.network.optimizer, getattr(live.network.action_dist, "distribution", None))
        return copy.deepcopy(live, {id(part): None for part in left_out})
