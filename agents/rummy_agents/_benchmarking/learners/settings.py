"""The settings of our learners, which `docs/configs.md` explains.

The defaults are the winners of `rummy tune baselines`, and the shipped reference runs were made with them.
"""

from typing import Annotated

from pydantic import Field

from rummy_agents._support.schema import Schema
from rummy_agents._training.config import (
    Clip,
    Entropy,
    Epochs,
    ImitationConfig,
    NetworkConfig,
    Optimizer,
    PpoConfig,
    Rate,
    RewardScale,
    Rollout,
    Share,
    Tables,
)

Capacity = Annotated[int, Field(ge=1, le=10**8)]
Interval = Annotated[int, Field(ge=1)]
ReplayRatio = Annotated[float, Field(gt=0, le=1000)]


class Common(Schema):
    tables: Tables = 250  # It divides every task's budget.
    network: NetworkConfig = NetworkConfig()
    optimizer: Optimizer = "soap"


class PpoSettings(Common, PpoConfig):
    rollout: Rollout = 8
    minibatch: int = Field(250, ge=2)
    epochs: Epochs = 2
    learning_rate: Rate = 0.00956
    gae_lambda: Share = 0.883
    entropy: Entropy = 0.0281
    final_entropy: Entropy | None = None
    imitation: ImitationConfig = ImitationConfig()
    start_from: str | None = None


class ValueSettings(Common):
    """Those of DQN, and of Monte Carlo where it states no other."""

    rollout: Rollout = 4
    minibatch: int = Field(250, ge=1, le=2**20)
    learning_rate: Rate = 0.00392
    gamma: Share = 0.99
    reward_scale: RewardScale = 3.0
    exploration: Share = 0.00849
    exploration_share: Rate = 0.1


class DqnSettings(ValueSettings):
    replay_ratio: ReplayRatio = 1.0
    buffer: Capacity = 50_000
    n_steps: int = Field(2, ge=1, le=1000)
    target_every: Interval = 4038


class DmcSettings(ValueSettings):
    rollout: Rollout = 20
    minibatch: int = Field(500, ge=1, le=2**20)
    learning_rate: Rate = 0.00356
    gamma: Share = 0.937
    exploration: Share = 0.0539
    epochs: Epochs = 2


class MaskablePpoSettings(Schema):
    tables: Tables = 250
    rollout: Rollout = 8
    minibatch: int = Field(250, ge=2)
    epochs: Epochs = 2
    learning_rate: Rate = 0.00324
    gamma: Share = 1.0
    gae_lambda: Share = 0.513
    clip: Clip = 0.2
    entropy: Entropy = 0.0557


SETTINGS: dict[str, type[Schema]] = {
    "ppo": PpoSettings,
    "dqn": DqnSettings,
    "dmc": DmcSettings,
    "maskable-ppo": MaskablePpoSettings,
}
