"""A Stable-Baselines3 model as a policy."""

import multiprocessing
import os
import sys
from typing import Any

from rummy_env._games import POINTS_A_REWARD, encoding_fitting
from rummy_env._players.protocols import Model, parameters_of
from rummy_env._support.arrays import Flags, Floats
from rummy_env._support.checks import require
from rummy_env.rules import BaseRules


class ModelPolicy:
    """A Stable-Baselines3 model's best move. Only its network is kept, since a model does not pickle."""

    encoding = "plain"
    sample = False  # Whether it draws its moves instead.

    def __init__(self, model: Model, rules: BaseRules) -> None:
        self.network: Any = getattr(model, "policy", model)
        name = type(model).__name__
        require(
            "action_masks" in parameters_of(self.network.predict), f"{name} takes no masks: use MaskablePPO"
        )
        spaces = self.network.observation_space.shape, getattr(self.network.action_space, "n", None)
        self.encoding = encoding_fitting(rules, *spaces, f"This {name}").name

    def __call__(self, observations: Floats, masks: Flags) -> Any:
        if _is_forked() and "torch" in sys.modules:
            sys.modules["torch"].set_num_threads(1)  # Its thread pool hangs in a forked process.
        return self.network.predict(observations, deterministic=not self.sample, action_masks=masks)[0]

    def probabilities(self, observations: Floats, masks: Flags) -> Floats:
        moves = self.network.get_distribution(self.network.obs_to_tensor(observations)[0], masks)
        return moves.distribution.probs.detach().cpu().numpy()

    def values(self, observations: Floats, masks: Flags) -> Floats:
        """In card points, if the model was trained on the default reward."""
        rewards = self.network.predict_values(self.network.obs_to_tensor(observations)[0])
        return POINTS_A_REWARD * rewards.detach().cpu().numpy()[:, 0]


_FIRST_PROCESS = os.getpid()


def _is_forked() -> bool:
    """A worker may have been forked before it imported this module, or after."""
    is_worker = multiprocessing.parent_process() is not None
    return os.getpid() != _FIRST_PROCESS or (is_worker and multiprocessing.get_start_method() == "fork")
