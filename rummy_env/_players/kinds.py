"""The one conversion from anything that can play to something that the environments can ask for moves."""

import math
from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from types import MethodType
from typing import Any, cast

import numpy as np

from rummy_env._engine import kernels
from rummy_env._engine.lineups import ANY_SEAT, Pool
from rummy_env._games import spec_of
from rummy_env._players.actor import ActorPlayer
from rummy_env._players.player import Player, Turns
from rummy_env._players.policy import PolicyPlayer
from rummy_env._players.protocols import Actor, Model, Policy
from rummy_env._players.sb3_model import ModelPolicy
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import InputError, require, shown
from rummy_env._support.seeds import key_of
from rummy_env.game import Game, episode_of
from rummy_env.rules import BaseRules


class HouseBot:
    """A house bot as an object. Its `act` has a random stream of its own; at a table it uses the table's."""

    def __init__(self, name: str, rules: BaseRules, seed: int | None = 0) -> None:
        spec = spec_of(rules)
        self.name = spec.bots[spec.bot_number(name)]
        self._key, self._calls = key_of(seed, "bot"), 0

    def act(self, game: Game) -> int:
        require_move(game)
        self._calls += 1
        episode = episode_of(game)
        number = episode.spec.bot_number(self.name)
        return episode.spec.kernel(kernels.bot_move_with)(episode.tables, number, self._key, self._calls)

    def seek(self, calls: int) -> None:
        """Go to the place in its random stream that it has after so many calls of `act`."""
        self._calls = calls

    def __repr__(self) -> str:
        return f"<house bot {self.name}>"


def require_move(game: Game) -> None:
    require(isinstance(game, Game), f"act takes a Game, not {shown(game)}")
    require(not game.is_over, "The game is over, so there is no move to make")


class _Bot(Player):
    def __init__(self, name: str, rules: BaseRules) -> None:
        spec = spec_of(rules)
        self.bot = spec.bot_number(name)
        self.name = spec.bots[self.bot]

    def moves(self, turns: Turns) -> Numbers:
        actions = np.empty_like(turns.rows)
        turns.array.spec.kernel(kernels.house_moves)(turns.array.tables, turns.rows, self.bot, actions)
        return actions

    def move(self, game: Game, starts: bool) -> int:
        episode = episode_of(game)
        return episode.spec.kernel(kernels.house_move_one)(episode.tables, self.bot)


# Whatever can take a seat. A text is a house bot's name.
PlayerLike = str | Policy | Actor | Model | Player
# One player, a list of players or of `(player, weight)`, or a mapping from players to weights.
Opponents = PlayerLike | Sequence[PlayerLike | tuple[PlayerLike, float]] | Mapping[Any, float]


def as_player(source: PlayerLike, rules: BaseRules) -> Player:
    """A house bot's name, a policy, an object with `act(game)`, or a Stable-Baselines3 model."""
    if isinstance(source, Player):
        return source
    if isinstance(source, str | HouseBot):
        return _Bot(source if isinstance(source, str) else source.name, rules)
    name = str(getattr(source, "name", None) or getattr(source, "__name__", type(source).__name__))
    require(not isinstance(source, type), f"{name} is a class: pass an instance of it")
    if hasattr(source, "predict") and hasattr(source, "observation_space"):
        return PolicyPlayer(ModelPolicy(cast(Model, source), rules), name)
    if callable(source) and (not hasattr(source, "act") or getattr(source, "is_policy", False)):
        return PolicyPlayer(source, name)
    if callable(getattr(source, "act", None)):
        return ActorPlayer(cast(Actor, source), name)
    raise InputError(
        f"{shown(source)} is not a player: give a house bot's name, a policy "
        "(observations, masks) -> actions, an object with act(game), or a Stable-Baselines3 model"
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


def as_opponents(source: Opponents, rules: BaseRules, seat: int | None) -> tuple[list[Player], Pool]:
    pairs = with_weights(source)
    players = [as_player(player, rules) for player, _ in pairs]
    bots = np.array([player.bot for player in players], np.int64)
    return players, Pool(
        bots, thresholds([weight for _, weight in pairs]), ANY_SEAT if seat is None else seat
    )


def thresholds(weights: list[Any]) -> Any:
    """Weights as chances, added up."""
    for weight in weights:
        usable = isinstance(weight, Real) and not isinstance(weight, bool) and 0 <= weight < 1e100  # type: ignore[operator]
        require(usable, f"An opponent's weight must be a finite number of 0 or more, not {shown(weight)}")
    require(math.fsum(weights) > 0, "The opponents' weights are all 0")
    sums = np.cumsum(np.array(weights, np.float64))
    return sums / sums[-1]
