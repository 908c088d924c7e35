"""The settings of our learners. `docs/benchmark.md` explains each."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from rummy_agents._support.schema import Schema
from rummy_agents._training.config import ImitationConfig, NetworkConfig, PpoConfig, Share, Tables
from rummy_env._support.checks import one_of

Optimizer = Annotated[str, BeforeValidator(lambda name: one_of("optimizer", name, ("adam", "soap")))]


class Common(Schema):
    tables: Tables = 250  # It divides every task's budget.
    network: NetworkConfig = NetworkConfig.checked({"card_width": 32, "context_width": 96})


class PpoSettings(Common, PpoConfig):
    rollout: int = Field(20, ge=1, le=65_536)
    minibatch: int = Field(500, ge=2)
    imitation: ImitationConfig = ImitationConfig.checked({})
    start_from: str | None = None


class ValueSettings(Common):
    rollout: int = Field(4, ge=1, le=65_536)
    minibatch: int = Field(500, ge=1, le=2**20)
    optimizer: Optimizer = "adam"
    learning_rate: float = Field(2e-3, gt=0, le=1)
    gamma: Share = 1.0
    reward_scale: float = Field(3.0, gt=0, le=1e6)
    exploration: Share = 0.02
    exploration_share: float = Field(0.1, gt=0, le=1)


class DqnSettings(ValueSettings):
    gamma: Share = 0.99
    replay_ratio: float = Field(1.5, gt=0, le=1000)
    buffer: int = Field(50_000, ge=1, le=10**8)
    n_steps: int = Field(5, ge=1, le=1000)
    target_every: int = Field(5_000, ge=1)


class DmcSettings(ValueSettings):
    rollout: int = Field(20, ge=1, le=65_536)
    epochs: int = Field(2, ge=1, le=1000)


class MaskablePpoSettings(Schema):
    tables: Tables = 250
    rollout: int = Field(20, ge=1, le=65_536)
    minibatch: int = Field(1000, ge=2)
    epochs: int = Field(2, ge=1, le=1000)
    learning_rate: float = Field(2e-3, gt=0, le=1)
    gamma: Share = 1.0
    gae_lambda: Share = 0.9
    clip: float = Field(0.2, gt=0, le=100)
    entropy: float = Field(0.05, ge=0, le=100)


SETTINGS: dict[str, type[Schema]] = {
    "ppo": PpoSettings,
    "dqn": DqnSettings,
    "dmc": DmcSettings,
    "maskable-ppo": MaskablePpoSettings,
}
