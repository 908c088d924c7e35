"""A batched TorchRL environment over one array of tables. Install `torchrl` to use it."""

from typing import Any

import torch
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from rummy_env._players import Opponents
from rummy_env._support.checks import require, whole_number
from rummy_env.envs.many_tables import ManyTables
from rummy_env.envs.settings import Settings

__all__ = ["RummyTorchRLEnv"]


class RummyTorchRLEnv(EnvBase):
    """`num_envs` tables with the learner in one seat of each. Takes the keywords of `Rummy-v0`, and `game`.

    Observations have the keys `observation` and `action_mask`. A finished table's mask allows action 0 alone.
    Reset every finished table before the next step, as collectors and `rollout` do.
    """

    def __init__(
        self,
        num_envs: int = 256,
        opponent: Opponents = "greedy",
        seat: int | None = None,
        seed: int | None = None,
        **keywords: Any,
    ) -> None:
        tables, settings = ManyTables(), Settings(**keywords)
        require(settings.render_mode is None, "This environment does not render: use `rummy watch`")
        tables.open_tables(num_envs, opponent, seat, False, settings, restart_at_once=True)
        size, actions = int(num_envs), len(settings.spec.actions)
        inputs = settings.spec.observation_size(settings.rules.players)
        super().__init__(device="cpu", batch_size=[size])
        self._many, self.rules = tables, settings.rules
        self.observation_spec = Composite(
            observation=Bounded(0, 1, (size, inputs), dtype=torch.float32),
            action_mask=Binary(actions, (size, actions), dtype=torch.bool),
            shape=[size],
        )
        self.action_spec = Categorical(actions, (size,))
        self.reward_spec = Unbounded((size, 1))
        self._report: Any = None
        self._unreset = torch.zeros(size, dtype=torch.bool)
        self._set_seed(seed)

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = None if seed is None else whole_number("seed", seed, 0)

    def _reset(self, tensordict: TensorDictBase | None = None, **_: Any) -> TensorDictBase:
        asked = None if tensordict is None else tensordict.get("_reset", None)
        if asked is None or self._report is None or (asked.all() and not self._unreset.all()):
            self._report, self._next_seed = self._many.reset_tables(self._next_seed), None
            self._unreset.fill_(False)
        else:  # The engine has dealt the finished tables again already.
            asked = asked.reshape(-1)
            require(
                not (asked & ~self._unreset).any(), "Reset all the tables, or only those that have finished"
            )
            self._unreset &= ~asked
        return self._views()

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        require(not self._unreset.any(), "A table has finished: reset it, or use step_and_maybe_reset")
        report = self._report = self._many.step_tables(tensordict["action"].cpu().numpy())
        out, ended = self._views(), torch.tensor(report.terminated)
        out["observation"][ended] = torch.from_numpy(report.final_observations[report.terminated])
        out["action_mask"][ended] = False
        out["action_mask"][:, 0] |= ended
        self._unreset = ended.clone()
        rewards = torch.tensor(report.rewards, dtype=torch.float32)
        return out.update(
            {"reward": rewards[:, None], "done": ended[:, None], "terminated": ended[:, None].clone()}
        )

    def _views(self) -> TensorDictBase:
        arrays = {"observation": self._report.observations, "action_mask": self._report.masks}
        return TensorDict({key: torch.tensor(array) for key, array in arrays.items()}, self.batch_size)
