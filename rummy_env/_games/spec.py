"""What a game supplies in Python, beside the compiled functions of `_engine/interface.py`."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rummy_env._engine import kernels
from rummy_env._engine.match import POINTS, POINTS_A_REWARD
from rummy_env._engine.outputs import slices
from rummy_env._engine.table import Field, Table, Tables, copy_tables, record_type
from rummy_env._games.actions import ActionTable
from rummy_env._games.rules import BaseRules
from rummy_env._jit.compiling import kernel
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import InputError, require, short_repr, spelled, unknown, whole_number
from rummy_env.cards import JOKER, Card, parse_cards

TypedCards = str | Iterable[str]

GAMES: dict[str, "GameSpec"] = {}  # By name. `games.py` fills it.


class Meld(NamedTuple):
    """A set or a run on the table, with its lay-offs. `played_by` has the player of each card."""

    owner: int
    cards: tuple[Card, ...]
    played_by: tuple[int, ...]


class Position(NamedTuple):
    """The arguments of `Game.from_position`. The two lists are lists, and nothing else is checked yet."""

    hands: Sequence[TypedCards | int]
    melds: Sequence[tuple[int, TypedCards]]
    discards: TypedCards
    stock: TypedCards | None
    player: int


def typed_meld(meld: Any, players: int, jokers: bool = False) -> tuple[int, list[Card]]:
    if not isinstance(meld, list | tuple) or len(meld) < 2:
        raise InputError(f"a meld is (owner, cards), not {short_repr(meld)}")
    return whole_number("a meld's owner", meld[0], 0, players - 1), parse_cards(meld[1], jokers=jokers)


def read_cards(text: Any, jokers: bool = False) -> list[Card]:
    """A row of cards in a saved game."""
    if not isinstance(text, str) or len(text) > 1000:
        raise InputError(f"{short_repr(text)} is not a row of cards, such as '7c 8c Kd'")
    return parse_cards(text, jokers=jokers)


def record(tables: Tables, row: int = 0) -> Table:
    """A table whose fields Python can read and write as attributes, as compiled code does."""
    return tables.view(np.recarray)[row]


class GameSpec(ABC):
    """One game, as every tool sees it."""

    rules_type: ClassVar[type[BaseRules]]
    version: ClassVar[str]  # Changes with the rules, the observation or the rewards.
    gymnasium_id: ClassVar[str]
    deck: ClassVar[tuple[Card, ...]]  # Each card at the number that `interface.play` gives for drawing it.
    saved_card_keys: ClassVar[tuple[str, ...]]  # Those of `cards_to_values`.
    encodings: ClassVar[Mapping[str, Callable[[str, int], Any]]]  # Each `Encoding` beside the plain one.
    fields: ClassVar[tuple[Field, ...]]
    phases: ClassVar[tuple[str, ...]]
    actions: ClassVar[ActionTable]
    bots: ClassVar[tuple[str, ...]]  # Versioned names, each at its number in compiled code.
    words: ModuleType  # The game's `words.py`.
    blocked_hands_are_won: ClassVar[bool] = False
    has_discard_pile: ClassVar[bool] = False

    def __init__(self) -> None:
        self.table_type = record_type(self.fields)

    # The cards on a table

    @abstractmethod
    def hand(self, table: Table, player: int) -> list[Card]:
        """In the deck's order."""

    @abstractmethod
    def shown(self, table: Table, player: int) -> list[Card]:
        """The cards of this hand that everyone has seen."""

    @abstractmethod
    def stock(self, table: Table) -> list[Card]:
        """The next card comes first."""

    @abstractmethod
    def discards(self, table: Table) -> list[Card]:
        """The top card comes last."""

    @abstractmethod
    def melds(self, table: Table) -> list[Meld]:
        """The oldest comes first."""

    @abstractmethod
    def grouped(self, cards: Sequence[Card], rules: Any) -> tuple[tuple[Card, ...], ...]:
        """A hand as a picture shows it: the melds that it would make, and then the other cards."""

    @abstractmethod
    def points(self, cards: Sequence[Card], rules: Any) -> int:
        """What these cards count when a hand is scored."""

    @abstractmethod
    def deadwood(self, cards: Sequence[Card], rules: Any) -> int:
        """What a hand would count once its own best melds were down."""

    def loose(self, table: Table) -> list[Card]:
        """Cards that were played in this turn and are in no meld yet, in the order of play."""
        return []

    def copies(self, table: Table) -> list[tuple[int, ...]]:
        """Which copy each card of `melds` is, and then each of `loose`: 0 for the first that was played."""
        return [*((0,) * len(meld.cards) for meld in self.melds(table)), ()]

    # Tables that come from outside

    @abstractmethod
    def typed_table(self, rules: Any, position: Position, key: int) -> Tables:
        """One table at the start of a turn, not yet checked. `key` shuffles the cards that are not named."""

    @abstractmethod
    def cards_to_values(self, table: Table) -> dict[str, Any]:
        """What a saved game needs beside the fields that have a `saved` form, as JSON values."""

    @abstractmethod
    def cards_from_values(self, table: Table, rules: Any, values: dict[str, Any]) -> None:
        """Read those back, on a table whose saved fields are set already."""

    @abstractmethod
    def check(self, table: Table, rules: Any) -> None:
        """Raise `InputError` unless compiled code can safely go on from this typed or loaded table."""

    # The rules

    @abstractmethod
    def hidden_parts(self, players: int) -> list[tuple[str, int]]:
        """The name and length of each part of a state that follows seat 0's observation."""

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
    def why_illegal(self, table: Table, action: int) -> str:
        """Why the player to move may not take this action."""

    @abstractmethod
    def details(self, table: Table) -> dict[str, str]:
        """What a picture should say beside the cards. Every player may read it."""

    @abstractmethod
    def forfeit_points(self, rules: Any) -> float:
        """More points than legal play can cost a player in an episode."""

    @abstractmethod
    def most_moves(self, rules: Any) -> int:
        """No hand has more moves than this."""

    def recycles(self, table: Table) -> int:
        """How often the discards have become the stock in this hand."""
        return 0

    def fewest_points(self, table: Table) -> int | None:
        """What the mover's hand can get down to in this turn, if the game works that out. 0 is going out."""
        return None

    # For agents

    def sure_wins(self, observations: Floats, lists: Numbers, rules: Any) -> Flags:
        """Which moves keep a sure win, from plain observations and lists of legal moves that end in NO_MOVE.

        A win is sure if the hand can be emptied in this turn with no card from the stock. A row that has
        none is all False.
        """
        return np.zeros(lists.shape, np.bool_)

    def move_work(self, rules: Any) -> int:
        """About how many microseconds a house bot's move takes."""
        return 2

    def improve_hands(self, worlds: Tables) -> None:  # noqa: B027 - a game may leave them as they were dealt
        """Make the hidden hands of resampled worlds like those that real players would have kept."""

    # The same for every game

    def __reduce__(self) -> tuple[Any, ...]:
        return _spec_named, (self.rules_type.game,)

    def kernel(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """`function`, compiled for this game's tables."""
        return kernel(function, self.version)

    def parse_cards(self, cards: TypedCards) -> list[Card]:
        return parse_cards(cards, jokers=JOKER in self.deck)

    def new_tables(self, rules: BaseRules, size: int) -> Tables:
        """Tables under these rules, with no cards on them yet."""
        tables = np.zeros(size, self.table_type)
        tables["players"], tables["max_turns"] = rules.players, rules.max_turns
        tables["deals"], tables["target_score"] = rules.deals or 0, rules.target_score or 0
        self.set_options(tables, rules)
        return tables

    def unpickled(self, rules: BaseRules, tables: Tables) -> Tables:
        """These tables in today's record type. Fields that an older one lacks come from the rules."""
        if tables.dtype == self.table_type and len(tables):
            return copy_tables(tables).view(self.table_type)  # Numba knows this dtype object best.
        today = self.new_tables(rules, len(tables))
        for name in tables.dtype.names or ():
            today[name] = tables[name]
        return today

    def dealt(self, rules: BaseRules, key: int, episode: int = 0) -> Tables:
        """Table 0 of this key, at the start of an episode."""
        tables = self.new_tables(rules, 1)
        self.kernel(kernels.start)(tables, key, np.zeros(1, np.int64), episode)
        return tables

    def make_ready(self, rules: BaseRules, tables: Tables) -> None:
        """Check a table that Python has laid out, and only then let compiled code list its moves."""
        table = record(tables)
        require(
            max(table.player, table.starter) < rules.players, "player or starter is not a seat at this table"
        )
        require(table.phase < len(self.phases), "the phase is unknown")
        require(table.blocked <= table.over == table.hand_over, "over, hand_over and blocked disagree")
        require(table.hand_over or not table.hand_net.any(), "hand_net has points, but the hand is not over")
        require(table.turn < rules.max_turns + int(table.over), "the turn is past max_turns")
        require(
            not rules.deals or table.hands_played < rules.deals + int(table.over),
            "hands_played is too high for the rules' deals",
        )
        self.check(table, rules)
        self.kernel(kernels.resume)(tables)
        require(table.over or table.legal.any(), "the player to move has no legal move")

    @functools.cache  # noqa: B019 - each game has one spec, for ever
    def observation_slices(self, players: int) -> dict[str, slice]:
        return slices(self.observation_parts(players))

    def observation_size(self, players: int) -> int:
        return next(reversed(self.observation_slices(players).values())).stop

    def state_slices(self, players: int) -> dict[str, slice]:
        return slices([("observation", self.observation_size(players)), *self.hidden_parts(players)])

    def state_size(self, players: int) -> int:
        return next(reversed(self.state_slices(players).values())).stop

    def forfeit(self, rules: BaseRules, reward: int) -> float:
        """What an illegal action costs, as a reward."""
        return self.forfeit_points(rules) / POINTS_A_REWARD if reward == POINTS else 3.0

    def bot_names(self) -> dict[str, int]:
        """Each house bot's number, by its bare name (the newest version) and by its versioned name."""
        versioned = {name: number for number, name in enumerate(self.bots)}
        return {name.rpartition("-v")[0]: number for name, number in versioned.items()} | versioned

    def bot_number(self, name: str) -> int:
        names = self.bot_names()
        name = spelled(name, names)
        if name not in names:
            raise unknown("house bot", name, names, ". For other agents, pass rummy_agents.load(name, rules)")
        return names[name]


def _spec_named(game: str) -> GameSpec:
    return GAMES[game]
