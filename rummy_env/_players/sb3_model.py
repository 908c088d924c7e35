"""A Stable-Baselines3 model as a player."""

import multiprocessing
import os
import sys
from typing import Any, NamedTuple

import numpy as np

from rummy_env._players.policy import PolicyPlayer
from rummy_env._players.protocols import Model, parameters_of
from rummy_env._support.arrays import Flags, Floats
from rummy_env._support.checks import require
from rummy_env._support.sampling import draw_actions
from rummy_env.games import POINTS_A_REWARD, encoding_fitting
from rummy_env.rules import BaseRules


class _Scaling(NamedTuple):
    """The running statistics of a `VecNormalize`, where it uses them. Play never updates them."""

    observations: Any = None
    returns: Any = None
    epsilon: float = 0
    clip: float = 0


class ModelPlayer(PolicyPlayer):
    """A Stable-Baselines3 model. Only its network is kept, since a model does not pickle."""

    sample = False
    _scaling = _Scaling()

    def __init__(self, model: Model, rules: BaseRules, name: str) -> None:
        self.network: Any = getattr(model, "policy", model)
        self.name, self.version = name, getattr(model, "version", None)
        require(
            "action_masks" in parameters_of(self.network.predict), f"{name} takes no masks: use MaskablePPO"
        )
        spaces = self.network.observation_space.shape, getattr(self.network.action_space, "n", None)
        self.encoding = encoding_fitting(rules, *spaces, f"This {name}").name
        self._scaling = _scaling_of(model)

    def __call__(self, observations: Floats, masks: Flags) -> Any:
        if _is_forked() and "torch" in sys.modules:
            sys.modules["torch"].set_num_threads(1)  # Its thread pool hangs in a forked process.
        if self.sample and self._random is not None:  # Without one, it samples with torch's.
            return draw_actions(self.probabilities(observations, masks) * masks, self._random)
        return self.network.predict(
            self._inputs(observations), deterministic=not self.sample, action_masks=masks
        )[0]

    def probabilities(self, observations: Floats, masks: Flags) -> Floats:
        moves = self.network.get_distribution(
            self.network.obs_to_tensor(self._inputs(observations))[0], masks
        )
        return moves.distribution.probs.detach().cpu().numpy()

    def values(self, observations: Floats, masks: Flags) -> Floats:
        """In card points, if the model was trained on the default reward."""
        rewards = self.network.predict_values(self.network.obs_to_tensor(self._inputs(observations))[0])
        returns = self._scaling.returns
        scale = POINTS_A_REWARD * (float(returns.var + self._scaling.epsilon) ** 0.5 if returns else 1)
        return scale * rewards.detach().cpu().numpy()[:, 0]

    def _inputs(self, observations: Floats) -> Floats:
        seen, _, epsilon, clip = self._scaling
        if seen is None:
            return observations
        return ((observations - seen.mean) / np.sqrt(seen.var + epsilon)).clip(-clip, clip).astype(np.float32)


def are_unscaled(rows: Floats) -> bool:
    """Each observation of ours has a flag of exactly 1. `VecNormalize` leaves none, unless it clips there."""
    return bool((rows == 1).any(axis=1).all() and (rows.max() > 1 or rows.min() >= 0))


def _scaling_of(model: Any) -> _Scaling:
    if (wrapper := getattr(model, "_vec_normalize_env", None)) is not None:
        seen, returns = wrapper.obs_rms if wrapper.norm_obs else None, wrapper.ret_rms
        return _Scaling(seen, returns if wrapper.norm_reward else None, wrapper.epsilon, wrapper.clip_obs)
    if getattr(model, "_last_original_obs", None) is not None:  # Only training under one sets this.
        require(
            model._last_obs is not None and are_unscaled(model._last_obs),
            f"This {type(model).__name__} was trained under VecNormalize, and has lost the statistics: "
            "load it with env=VecNormalize.load(FILE, env). If only rewards were scaled, pass model.policy",
        )
    return _Scaling()


_FIRST_PROCESS = os.getpid()


def _is_forked() -> bool:
    """A worker may have been forked before it imported this module, or after."""
    is_worker = multiprocessing.parent_process() is not None
    return os.getpid() != _FIRST_PROCESS or (is_worker and multiprocessing.get_start_method() == "fork")
