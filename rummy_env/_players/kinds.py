"""The one conversion from anything that can play to something that the environments can ask for moves."""

from collections.abc import Hashable, Mapping, Sequence
from types import MethodType
from typing import Any, cast

from rummy_env._players.actor import ActorPlayer
from rummy_env._players.bots import HouseBot
from rummy_env._players.mixture import Mixture
from rummy_env._players.player import Player
from rummy_env._players.policy import PolicyPlayer
from rummy_env._players.protocols import Actor, Model, Policy
from rummy_env._players.sb3_model import ModelPlayer
from rummy_env._support.checks import InputError, require, short_repr
from rummy_env.rules import BaseRules

# Whatever can take a seat. A text is a house bot's name, and a mapping from players to weights a mixture.
PlayerLike = str | Policy | Actor | Model | Player | Mapping[Any, float]
# One player, a list of players or of `(player, weight)`, or a mapping from players to weights.
Opponents = PlayerLike | Sequence[PlayerLike | tuple[PlayerLike, float]]


def as_player(source: PlayerLike, rules: BaseRules) -> Player:
    """A house bot's name, a policy, an object with `act(game)`, a Stable-Baselines3 model, or a mixture."""
    if isinstance(source, Player):
        return source.for_tables(rules)
    if isinstance(source, str):
        return HouseBot(source, rules)
    if isinstance(source, Mapping):
        return Mixture((as_player(member, rules), weight) for member, weight in source.items())
    name = str(getattr(source, "name", None) or getattr(source, "__name__", type(source).__name__))
    require(not isinstance(source, type), f"{name} is a class: pass an instance of it")
    if hasattr(source, "predict") and hasattr(source, "observation_space"):
        return ModelPlayer(cast(Model, source), rules, name)
    if callable(source) and not hasattr(source, "act"):
        return PolicyPlayer(source, name)
    if callable(getattr(source, "act", None)):
        return ActorPlayer(cast(Actor, source), name)
    raise InputError(
        f"{short_repr(source)} is not a player: give a house bot's name, a policy "
        "(observations, masks) -> actions, an object with act(game), a Stable-Baselines3 model, "
        "or a mapping from those to weights"
    )


def identity(source: PlayerLike) -> Hashable:
    """Equal for the same player. A method is a new object each time that it is looked up."""
    return source if isinstance(source, str | MethodType) else id(source)


def with_weights(source: Any) -> list[tuple[Any, Any]]:
    """`Opponents` in any form, as a list of `(player, weight)`."""
    if isinstance(source, Mapping):
        source = list(source.items())
    entries = source if isinstance(source, list | tuple) else [source]
    require(entries, "The list of opponents is empty")
    is_pair = [isinstance(entry, list | tuple) and len(entry) == 2 for entry in entries]
    return [tuple(entry) if pair else (entry, 1) for entry, pair in zip(entries, is_pair, strict=True)]
