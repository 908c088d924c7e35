"""What a game supplies in Python, beside the compiled functions of `engine/interface.py`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from rummy_env._checks import unknown
from rummy_env.actions import ActionTable
from rummy_env.engine.compiling import kernel
from rummy_env.engine.match import POINTS
from rummy_env.engine.table import Field, Table, Tables, record_type
from rummy_env.engine.writing import slices, state_parts
from rummy_env.rules import BaseRules


class GameSpec(ABC):
    """One game, as every tool sees it."""

    rules_type: ClassVar[type[BaseRules]]
    version: ClassVar[str]  # Changes with the rules, the observation or the rewards.
    fields: ClassVar[tuple[Field, ...]]
    phases: ClassVar[tuple[str, ...]]
    actions: ClassVar[ActionTable]
    bots: ClassVar[tuple[str, ...]]  # Versioned names, each at its number in compiled code.

    def __init__(self) -> None:
        self.table_type = record_type(self.fields)
        self._slices: dict[int, dict[str, slice]] = {}
        self._kernels: dict[Callable[..., Any], Callable[..., Any]] = {}

    @abstractmethod
    def observation_parts(self, players: int) -> list[tuple[str, int]]:
        """The name and length of each part of an observation, in order."""

    @abstractmethod
    def hand_size(self, rules: Any) -> int:
        """How many cards each player is dealt."""

    @abstractmethod
    def set_options(self, tables: Tables, rules: Any) -> None:
        """Write the options that only this game has."""

    @abstractmethod
    def open_position(self, table: Table) -> None:
        """Set this game's fields for the start of a turn, in a typed position whose cards are laid out."""

    @abstractmethod
    def check(self, table: Table, rules: Any) -> None:
        """Raise `InputError` unless compiled code can safely go on from this typed or loaded table."""

    @abstractmethod
    def why_illegal(self, table: Table, action: int) -> str:
        """Why the player to move may not take this action."""

    @abstractmethod
    def details(self, table: Table) -> dict[str, str]:
        """What a picture should say beside the cards. Every player may read it."""

    @abstractmethod
    def forfeit_points(self, rules: Any) -> float:
        """More points than legal play can cost a player in an episode."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _spec_named, (self.rules_type.game,)

    def kernel(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """`function`, compiled for this game's tables."""
        if function not in self._kernels:
            self._kernels[function] = kernel(function, self.version)
        return self._kernels[function]

    def new_tables(self, rules: BaseRules, size: int) -> Tables:
        """Tables under these rules, with no cards on them yet."""
        tables = np.zeros(size, self.table_type)
        tables["players"], tables["max_turns"] = rules.players, rules.max_turns
        tables["deals"], tables["target_score"] = rules.deals or 0, rules.target_score or 0
        self.set_options(tables, rules)
        return tables

    def observation_slices(self, players: int) -> dict[str, slice]:
        if players not in self._slices:
            self._slices[players] = slices(self.observation_parts(players))
        return self._slices[players]

    def observation_size(self, players: int) -> int:
        return next(reversed(self.observation_slices(players).values())).stop

    def state_slices(self, players: int) -> dict[str, slice]:
        return slices(state_parts(self.observation_size(players), players))

    def state_size(self, players: int) -> int:
        return next(reversed(self.state_slices(players).values())).stop

    def forfeit(self, rules: BaseRules, reward: int) -> float:
        """What an illegal action costs, as a reward."""
        return self.forfeit_points(rules) / 100 if reward == POINTS else 3.0

    def bot_names(self) -> dict[str, int]:
        """Each house bot's number, by its bare name (the newest version) and by its versioned name."""
        versioned = {name: number for number, name in enumerate(self.bots)}
        return {name.rpartition("-v")[0]: number for name, number in versioned.items()} | versioned

    def bot_number(self, name: str) -> int:
        names = self.bot_names()
        if name not in names:
            raise unknown("house bot", name, names, ". For other agents, pass rummy_agents.load(name, rules)")
        return names[name]


def _spec_named(game: str) -> GameSpec:
    from rummy_env._games import GAMES

    return GAMES[game]
