"""The one-seat environment in the form that Tianshou's Q-learners mask by."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from rummy_env.engine.kernels import Floats
from rummy_env.envs.one_seat import RummyEnv

__all__ = ["RummyTianshouEnv"]


class RummyTianshouEnv(gymnasium.ObservationWrapper[dict[str, Any], Any, Floats]):
    """Takes the keywords of `Rummy-v0`, and `game`. An observation is `{"obs": ..., "mask": ...}`."""

    env: RummyEnv

    def __init__(self, **keywords: Any) -> None:
        super().__init__(RummyEnv(**keywords))
        masks = spaces.Box(0, 1, (int(self.env.action_space.n),), np.bool_)  # type: ignore[attr-defined, arg-type]
        self.observation_space = spaces.Dict({"obs": self.env.observation_space, "mask": masks})

    def observation(self, observation: Floats) -> dict[str, Any]:
        return {"obs": observation, "mask": self.env.action_masks()}
