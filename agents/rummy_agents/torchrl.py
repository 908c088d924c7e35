"""A batched TorchRL environment over one array of tables. Install `torchrl` to use it."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from rummy_env._support.arrays import Flags
from rummy_env._support.checks import require, whole_number
from rummy_env.envs.many_tables import ManyTables
from rummy_env.envs.settings import Settings
from rummy_env.players import Opponents

__all__ = ["RummyTorchRLEnv"]


class RummyTorchRLEnv(ManyTables, EnvBase):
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
        *,
        illegal_action: str = "raise",
        **keywords: Any,
    ) -> None:
        settings = Settings(illegal_action=illegal_action, **keywords)
        require(settings.render_mode is None, "This environment does not render: use `rummy watch`")
        size, encoding = whole_number("the number of tables", num_envs, 1), settings.encoding
        inputs, actions = encoding.observation_size, encoding.action_count
        super().__init__(device="cpu", batch_size=[size])
        self.open_tables(size, opponent, seat, False, settings, restart_at_once=True)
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
        # TorchRL refuses to transform the actions of a class that overrides this, as `ActionMask` does.
        self.rand_action = self._random_legal_action

    def __setstate__(self, state: dict[str, Any]) -> None:
        tables = vars(state.pop("_many")) if "_many" in state else {}  # Earlier releases held them apart.
        super().__setstate__(tables | state | {"_unreset": np.array(state["_unreset"].tolist())})

    def _random_legal_action(self, tensordict: TensorDictBase | None = None) -> TensorDictBase:
        """For `check_env_specs`, and for a rollout with no policy."""
        require(self._report is not None, "The environment has no games yet: call reset() first")
        masks = self._shown()["action_mask"]
        actions = TensorDict({"action": torch.multinomial(masks.float(), 1)[:, 0]}, self.batch_size)
        return actions if tensordict is None else tensordict.update(actions)

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = None if seed is None else whole_number("seed", seed, 0)

    def _reset(self, tensordict: TensorDictBase | None = None, **_: Any) -> TensorDictBase:
        asked = self._flags(tensordict, "_reset")
        if asked is None or self._report is None or (asked.all() and not self._unreset.all()):
            self._report, self._next_seed = self.reset_tables(self._next_seed), None
            self._unreset[:] = False
        else:
            in_play = asked & ~self._unreset  # The engine has dealt the finished tables again already.
            self._unreset &= ~asked
            if in_play.any():
                self._keep(self.abandon_tables(in_play))
        return self._shown()

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        require(self._report is not None, "The environment has no games yet: call reset() first")
        actions, moving = tensordict["action"].cpu().numpy(), self._flags(tensordict, "_step")
        stuck = self._unreset if moving is None else self._unreset & moving
        require(not stuck.any(), "A table has finished: reset it, or use step_and_maybe_reset")
        if moving is not None and actions.shape == moving.shape:  # An idle table needs a legal action too.
            actions = np.where(moving, actions, self._report.masks.argmax(axis=1))
        self._keep(report := self.step_tables(actions, None if moving is None else ~moving))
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
