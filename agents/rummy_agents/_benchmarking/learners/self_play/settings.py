"""The settings of the self-play learners, which `docs/configs.md` explains.

The defaults are the winners of `rummy tune self-play-baselines`. The shipped reference runs had them.
"""

from typing import Annotated

from pydantic import BeforeValidator, Field

from rummy_agents._benchmarking.learners.settings import Capacity, Interval, ReplayRatio
from rummy_agents._support.schema import Schema
from rummy_agents._training.config import (
    Clip,
    Entropy,
    Epochs,
    Optimizer,
    Rate,
    Rollout,
    Share,
    Tables,
    Width,
)
from rummy_env._support.checks import one_of

Encoding = Annotated[
    str, BeforeValidator(lambda name: one_of("encoding", name, ("ranked", "cards", "plain")))
]


class Common(Schema):
    tables: Tables = 500
    rollout: Rollout = 8
    minibatch: int = Field(1000, ge=2, le=2**20)
    encoding: Encoding = "ranked"
    layers: list[Width] = Field([64, 64], max_length=16)
    optimizer: Optimizer = "soap"


class PolicyGradientSettings(Common):
    epochs: Epochs = 2
    gae_lambda: Share


class PpoSettings(PolicyGradientSettings):
    learning_rate: Rate = 0.00333
    gae_lambda: Share = 0.638
    clip: Clip = 0.2
    entropy: Entropy = 0.0395


class MmdSettings(PolicyGradientSettings):
    learning_rate: Rate = 0.00527
    gae_lambda: Share = 0.817
    temperature: Entropy = 0.0896
    final_temperature: Entropy = 0.0081
    kl_weight: Entropy = 1.41


class QSettings(Common):
    rollout: Rollout = 2
    gamma: Share
    epsilon: Share = 0.06
    replay_ratio: ReplayRatio = 1.0
    buffer: Capacity = 100_000
    target_every: Interval


class NfspSettings(QSettings):
    learning_rate: Rate = 0.00237
    gamma: Share = 0.9581
    epsilon: Share = 0.0294
    target_every: Interval = 2828
    anticipatory: Rate = 0.429
    average_learning_rate: Rate = 0.00674
    reservoir: Capacity = 200_000


class PsroSettings(QSettings):
    learning_rate: Rate = 0.00291
    gamma: Share = 0.9505
    replay_ratio: ReplayRatio = 2.0  # Its oracle makes only half of the decisions.
    target_every: Interval = 1701
    iterations: int = Field(3, ge=1, le=1000)
    simulation_share: float = Field(0.113, gt=0, lt=1)
    meta_exploration: Share = 0.202
    warm_start: bool = True


SETTINGS: dict[str, type[Schema]] = {
    "ppo": PpoSettings,
    "mmd": MmdSettings,
    "nfsp": NfspSettings,
    "psro": PsroSettings,
}
