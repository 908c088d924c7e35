"""A batched TorchRL environment over one array of tables. Install `torchrl` to use it."""

from typing import Any

import numpy as np
import torch
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from rummy_env._players import Opponents, PlayerLike
from rummy_env._support.arrays import Flags
from rummy_env._support.checks import require, whole_number
from rummy_env.envs.many_tables import ManyTables
from rummy_env.envs.settings import Settings

__all__ = ["RummyTorchRLEnv"]


class RummyTorchRLEnv(EnvBase):
    """`num_envs` tables with the learner in one seat of each. Takes the keywords of `Rummy-v0`, and `game`.

    Observations have the keys `observation` and `action_mask`. A finished table's mask allows action 0 alone.
    Reset it before the next step, or leave it out with `"_step"`, as collectors and `rollout` do.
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
        size, encoding = int(num_envs), settings.encoding
        inputs, actions = encoding.observation_size, encoding.action_count
        super().__init__(device="cpu", batch_size=[size])
        self._many, self.rules = tables, settings.rules
        self.observation_spec = Composite(
            observation=Bounded(*encoding.bounds, (size, inputs), dtype=torch.float32),
            action_mask=Binary(actions, (size, actions), dtype=torch.bool),
            shape=[size],
        )
        self.action_spec = Categorical(actions, (size,))
        self.reward_spec = Unbounded((size, 1))
        self._report: Any = None
        self._unreset = np.zeros(size, np.bool_)  # With the tables, whatever device the tensors go to.
        self._set_seed(seed)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_unreset": np.array(state["_unreset"].tolist())})  # A tensor in 0.1.0.

    @property
    def encoding(self) -> str:
        return self._many.encoding

    @property
    def opponents(self) -> list[tuple[PlayerLike, float]]:
        """The pool that opponents are drawn from, as `(player, weight)`."""
        return self._many.opponents

    def set_opponents(self, opponent: Opponents) -> None:
        """Draw from these from each table's next episode on. One that has just finished is seated already."""
        self._many.set_opponents(opponent)

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = None if seed is None else whole_number("seed", seed, 0)

    def _reset(self, tensordict: TensorDictBase | None = None, **_: Any) -> TensorDictBase:
        asked = self._flags(tensordict, "_reset")
        if asked is None or self._report is None or (asked.all() and not self._unreset.all()):
            self._report, self._next_seed = self._many.reset_tables(self._next_seed), None
            self._unreset[:] = False
        else:
            in_play = asked & ~self._unreset  # The engine has dealt the finished tables again already.
            self._unreset &= ~asked
            if in_play.any():
                self._keep(self._many.abandon_tables(in_play))
        return self._shown()

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        require(self._report is not None, "The environment has no games yet: call reset() first")
        actions, moving = tensordict["action"].cpu().numpy(), self._flags(tensordict, "_step")
        stuck = self._unreset if moving is None else self._unreset & moving
        require(not stuck.any(), "A table has finished: reset it, or use step_and_maybe_reset")
        if moving is not None and actions.shape == moving.shape:  # An idle table needs a legal action too.
            actions = np.where(moving, actions, self._report.masks.argmax(axis=1))
        self._keep(report := self._many.step_tables(actions, None if moving is None else ~moving))
        return self._shown(reward=report.rewards[:, None])

    def _flags(self, tensordict: TensorDictBase | None, key: str) -> Flags | None:
        flags = None if tensordict is None else tensordict.get(key, None)
        return None if flags is None else flags.reshape(self.batch_size).bool().cpu().numpy()

    def _keep(self, report: Any) -> None:
        """A finished table goes on showing its last observation until it is reset."""
        if self._unreset.any():
            report.final_observations[self._unreset] = self._report.final_observations[self._unreset]
        self._report, self._unreset = report, self._unreset | report.terminated

    def _shown(self, **arrays: Any) -> TensorDictBase:
        report, ended = self._report, self._unreset
        observations, masks = report.observations.copy(), report.masks.copy()
        observations[ended] = report.final_observations[ended]
        masks[ended] = np.arange(masks.shape[1]) == 0
        arrays |= {"observation": observations, "action_mask": masks}
        arrays |= {"done": ended[:, None].copy(), "terminated": ended[:, None].copy()}
        tensors = {key: torch.from_numpy(array).to(self.device) for key, array in arrays.items()}
        return TensorDict(tensors, self.batch_size)
