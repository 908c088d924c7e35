"""The keys of a training config. `docs/configs.md` explains each."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rummy_agents._support.schema import Schema
from rummy_agents._support.yaml import read_yaml
from rummy_agents._upgrade import OLD_TRAINING_DEFAULTS
from rummy_env._support.checks import (
    InputError,
    one_of,
    prefixed,
    require,
    short_repr,
    spelled,
    spelled_keys,
    unknown,
)
from rummy_env._support.files import check_version
from rummy_env.games import REWARDS, make_rules, spec_of, spelled_options
from rummy_env.players import thresholds
from rummy_env.rules import BaseRules

VERSION = 3  # Versions 1 and 2 had other defaults, which still hold for a config that states one of them.
SELF = "self"  # Among opponents: past versions of the learner.
NETWORKS = ("cards", "mlp", "ranked")  # The last two are an MLP, on the plain encoding and on `ranked`.

_MAX_STEPS = 10**12
_KEYED_BY_USERS = ("opponents", "versions", "algorithms", "settings")

_OPPONENTS = {"expert": 3.0, "greedy": 1.0}  # Against `expert` alone, a beginner learns far less.
# With less entropy, a learner of Gin knocks at once and never finds that waiting pays.
_PPO_BY_GAME = {"gin": {"gae_lambda": 0.8, "entropy": 0.15, "final_entropy": 0.04}}
_PPO_WITH_ADAM = {"learning_rate": 2e-3}
_PPO_FROM_WEIGHTS = {"learning_rate": 1.5e-3, "entropy": 0.01}  # Larger ones would undo what they know.


def _spec(player: Any) -> Any:
    """A run folder keeps its config as text, so that another process can resume it."""
    is_live = callable(player) or hasattr(player, "act") or hasattr(player, "predict")
    advice = "give its weights or module:attribute, or name it here and pass train(players={name: player})"
    require(not is_live, f"a config cannot store a player that is a Python object: {advice}")
    return os.fspath(player) if isinstance(player, os.PathLike) else player


def _specs(players: Any) -> Any:
    if isinstance(players, list | tuple):
        return [_spec(player) for player in players]
    return [spec] if isinstance(spec := _spec(players), str) else players


def _options(rules: Any) -> Any:
    if isinstance(rules, BaseRules):
        return rules.to_dict()
    return {} if rules is None else spelled_options(rules) if isinstance(rules, Mapping) else rules


def _weighted(opponents: Any) -> Any:
    """A name or a list of names stands for equal weights."""
    if isinstance(opponents, Mapping):
        return {_spec(player): weight for player, weight in opponents.items()}
    names = _specs(opponents)
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return {name: names.count(name) for name in names}
    return opponents


def _drawable(opponents: dict[str, float]) -> dict[str, float]:
    require(opponents, "the list of opponents is empty")
    thresholds(list(opponents.values()))
    return opponents


def _choice(name: str, *known: str) -> BeforeValidator:
    return BeforeValidator(lambda value: one_of(name, value, known))


def _network_kind(kind: Any) -> Any:
    require(not callable(kind), "a config cannot store a class: name it as module:attribute")
    return kind if isinstance(kind, str) and ":" in kind else one_of("network", kind, NETWORKS)


Opponents = Annotated[dict[str, float], BeforeValidator(_weighted), AfterValidator(_drawable)]
Specs = Annotated[list[str], BeforeValidator(_specs)]
Spec = Annotated[str, BeforeValidator(_spec)]
Options = Annotated[dict[str, Any], BeforeValidator(_options)]
Reward = Annotated[str, _choice("reward", *REWARDS)]
Share = Annotated[float, Field(ge=0, le=1)]
Width = Annotated[int, Field(ge=1, le=4096)]
Tables = Annotated[int, Field(ge=1, le=2**20)]
Optimizer = Annotated[str, _choice("optimizer", "adam", "soap")]
Rollout = Annotated[int, Field(ge=1, le=65_536)]
Rate = Annotated[float, Field(gt=0, le=1)]
Epochs = Annotated[int, Field(ge=1, le=1000)]
Entropy = Annotated[float, Field(ge=0, le=100)]
Clip = Annotated[float, Field(gt=0, le=100)]
RewardScale = Annotated[float, Field(gt=0, le=1e6)]
_Section = TypeVar("_Section", bound=Schema)


class NetworkConfig(Schema):
    kind: Annotated[str, BeforeValidator(_network_kind)] = "cards"
    card_width: Width = 32
    context_width: Width = 96
    layers: list[Width] = Field([256, 256], max_length=16)


class PpoConfig(Schema):
    rollout: Rollout = 16
    minibatch: int = Field(1024, ge=2)
    epochs: Epochs = 1
    optimizer: Optimizer = "soap"
    learning_rate: Rate = 9e-3
    gamma: Share = 1.0
    gae_lambda: Share = 0.75
    clip: Clip = 0.2
    entropy: Entropy = 0.08
    final_entropy: Entropy | None = 0.02
    value_weight: float = Field(0.5, ge=0, le=100)
    reward_scale: RewardScale = 3.0
    win_bonus: float = Field(0.0, ge=0, le=1e6)


class ImitationConfig(Schema):
    teacher: Spec = "expert"
    steps: int = Field(0, ge=0, le=_MAX_STEPS)
    learning_rate: Rate = 5e-3
    entropy: Entropy = 0.1


class SelfPlayConfig(Schema):
    every: int = Field(500_000, ge=1, le=_MAX_STEPS)
    pool: int = Field(12, ge=1, le=1000)
    seated: int = Field(1, ge=1, le=32)


class Variant(Schema):
    """More tables, with some options changed."""

    rules: Options = Field({})
    reward: Reward | None = None
    tables: Tables = 32
    opponents: Opponents | None = None


class EvalConfig(Schema):
    every: int = Field(500_000, ge=1, le=_MAX_STEPS)
    deals: int = Field(1000, ge=1, le=10**8)
    opponents: Specs = Field(["greedy", "expert"], min_length=1)
    final_deals: int = Field(5000, ge=1, le=10**8)


class Group(NamedTuple):
    """Tables that share their rules, their reward and their opponents."""

    rules: BaseRules
    reward: str
    tables: int
    opponents: dict[str, float]


class Config(Schema):
    """`load_config` adds the defaults that depend on other keys."""

    version: int = VERSION
    seed: int = Field(0, ge=0, lt=10**100)
    steps: int = Field(1_000_000, ge=1, le=_MAX_STEPS)
    rules: Options = Field({})
    reward: Reward = "points"
    tables: Tables = 512
    opponents: Opponents = Field(_OPPONENTS)
    variants: list[Variant] = Field([], max_length=64)
    self_play: SelfPlayConfig = SelfPlayConfig()
    network: NetworkConfig = NetworkConfig()
    takes_wins: bool = False
    start_from: Spec | None = None
    imitation: ImitationConfig = ImitationConfig()
    ppo: PpoConfig = PpoConfig()
    eval: EvalConfig = EvalConfig()
    versions: dict[str, str] = Field({})
    overlap: bool = False
    checkpoint_seconds: float = Field(60.0, ge=0)
    device: str = "cpu"
    threads: int = Field(1, ge=1, le=256)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        require(len({group.rules.game for group in self.groups}) == 1, "variants must be of the same game")
        require(self.network.kind == "cards" or not self.takes_wins, "takes_wins needs the card network")
        require(self.steps_an_update >= 2, "tables * ppo.rollout must be 2 or more")
        return self

    @property
    def groups(self) -> list[Group]:
        return [
            Group(
                make_rules(**self.rules | variant.rules),
                variant.reward or self.reward,
                variant.tables,
                variant.opponents or self.opponents,
            )
            for variant in (Variant(tables=self.tables), *self.variants)
        ]

    @property
    def specs(self) -> list[str]:
        """Every player that it names."""
        opponents = [name for group in self.groups for name in group.opponents]
        start = [] if self.start_from is None else [self.start_from]
        return list(dict.fromkeys([*opponents, *start, self.imitation.teacher, *self.eval.opponents]))

    @property
    def main_rules(self) -> BaseRules:
        return make_rules(**self.rules)

    @property
    def steps_an_update(self) -> int:
        return self.ppo.rollout * (self.tables + sum(variant.tables for variant in self.variants))


def shipped_configs() -> dict[str, Path]:
    """A wheel has them inside the package, and a checkout at its top."""
    package = Path(__file__).parents[1]
    folder = package / "configs" if (package / "configs").is_dir() else package.parents[1] / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_config(source: Any, overrides: Mapping[str, Any] | None = None) -> Config:
    """`source` is a mapping, a YAML file or a shipped name. Keys of `overrides` may be dotted."""
    values = config_values(source, shipped_configs())
    with prefixed("Bad config"):
        values = spelled_keys(values, Config.model_fields)
        if values.get("version", VERSION) == VERSION:
            values.setdefault("opponents", _OPPONENTS)  # So that `opponents.self=1` adds to them.
        for key, value in (overrides or {}).items():
            set_dotted(values, key, value)
        values = spelled_keys(values, Config.model_fields)
        if "game" in values:
            set_dotted(values, "rules.game", values.pop("game"))
        check_version(values.get("version", VERSION), VERSION)
        config = Config.checked(values)
    return _filled(config, _defaults(config) if config.version == VERSION else OLD_TRAINING_DEFAULTS)


def default_network(rules: BaseRules, imitates: bool = False) -> str:
    """A teacher's move may be none of the ranked actions, so imitation needs the game's own."""
    return "cards" if "cards" in spec_of(rules).encodings else "mlp" if imitates else "ranked"


def _defaults(config: Config) -> dict[str, Any]:
    """Those that depend on other keys."""
    network = _filled(
        config.network, {"kind": default_network(config.main_rules, config.imitation.steps > 0)}
    )
    ppo = _PPO_BY_GAME.get(config.main_rules.game, {})
    ppo = ppo | (_PPO_WITH_ADAM if config.ppo.optimizer == "adam" else {})
    ppo = ppo | (_PPO_FROM_WEIGHTS if config.start_from else {})
    filled = _filled(config.ppo, ppo)
    ppo["final_entropy"] = min(filled.entropy, filled.final_entropy or 0)
    return {"network": {"kind": network.kind}, "takes_wins": network.kind == "cards", "ppo": ppo}


def _filled(section: _Section, defaults: dict[str, Any]) -> _Section:
    """With these values for the keys that the user did not state."""
    changes = {}
    for key, value in defaults.items():
        if isinstance(getattr(section, key), Schema):
            changes[key] = _filled(getattr(section, key), value)
        elif key not in section.model_fields_set:
            changes[key] = value
    return section.model_copy(update=changes)


def config_values(source: Any, shipped: Mapping[str, Path]) -> dict[str, Any]:
    if isinstance(source, Mapping):
        return dict(source)
    require(
        isinstance(source, str | os.PathLike),
        f"A config is a name, a path or a mapping, not {short_repr(source)}",
    )
    name = os.fspath(source)
    if not os.path.isfile(name) and not Path(name).suffix:  # noqa: PTH113 - it takes any text
        if (name := spelled(name, shipped)) not in shipped:
            raise unknown("config", name, shipped, "; or a YAML file")
        return read_yaml(shipped[name], "config")
    if not os.path.exists(name) and Path(name).stem in shipped:  # noqa: PTH110
        raise InputError(f"There is no file {name}. Did you mean the shipped config {Path(name).stem!r}?")
    return read_yaml(name, "config")


def set_dotted(values: dict[str, Any], key: str, value: Any) -> None:
    """Each mapping on the way is replaced by a copy, since it may be the caller's, or stand in two places."""
    parts, parent = str(key).split("."), ""
    for depth, part in enumerate(parts, 1):
        part = part if parent in _KEYED_BY_USERS else spelled(part, values)
        if depth == len(parts):
            values[part] = value
            return
        inner, parent = values.get(part), spelled(part, ("rules", *_KEYED_BY_USERS))
        inner = _weighted(inner) if parent == "opponents" else _options(inner) if parent == "rules" else inner
        require(inner is None or isinstance(inner, Mapping), f"Cannot set {key}: {part} has no keys under it")
        values[part] = dict(inner or {})
        values = values[part]
