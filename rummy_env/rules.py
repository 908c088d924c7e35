"""The options of a game."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from rummy_env._support.checks import InputError, flag, one_of, require, spelled_keys, unknown, whole_number

__all__ = ["BaseRules", "GinRules", "ManipulationRules", "Rules"]


@dataclass(frozen=True)
class BaseRules:
    """What the rules of every game have: a name, a table size and the length of a match."""

    game: ClassVar[str]

    def __new__(cls, /, *_: Any, **options: Any) -> Self:
        known = [field.name for field in fields(cls)]
        for name in options:
            if name not in known:
                raise unknown_option(name, known)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(field.default, bool):
                object.__setattr__(self, field.name, flag(field.name, getattr(self, field.name)))
        if self.target_score is not None:
            self._check_number("target_score", 1, 100_000)
        if self.deals is not None:
            self._check_number("deals", 1, 10_000)
        if "max_turns" in vars(self):
            self._check_number("max_turns", self.players, 10_000)

    def _check_number(self, name: str, low: int, high: int) -> None:
        object.__setattr__(self, name, whole_number(name, getattr(self, name), low, high))

    @property
    def is_match(self) -> bool:
        """Whether an episode can last more than one deal."""
        return self.deals != 1 and (self.deals is not None or self.target_score is not None)

    def to_dict(self) -> dict[str, Any]:
        """The game's name and every option, as `make_rules` takes them."""
        return {"game": self.game, **asdict(self)}

    if TYPE_CHECKING:  # Each game declares these among its own fields, in its own order.

        @property
        def players(self) -> int: ...
        @property
        def target_score(self) -> int | None: ...
        @property
        def deals(self) -> int | None: ...
        @property
        def max_turns(self) -> int: ...


def spelled_options(options: Mapping[Any, Any]) -> dict[Any, Any]:
    """Options of any game, and `game` itself, with their keys in our spelling."""
    known = [field.name for rules in BaseRules.__subclasses__() for field in fields(rules)]
    return spelled_keys(options, ["game", *known])


def unknown_option(name: str, known: list[str]) -> InputError:
    for rules in BaseRules.__subclasses__():
        if name in (field.name for field in fields(rules)):
            return InputError(f"{name} is an option of {rules.__name__}: it needs game={rules.game}")
    return unknown("option", name, known)


@dataclass(frozen=True)
class Rules(BaseRules):
    """Basic Rummy. `docs/rules.md` explains each option."""

    game: ClassVar[str] = "rummy"

    players: int = 2
    ace_high: bool = False
    must_discard: bool = False
    one_meld_per_turn: bool = False
    meld_before_layoff: bool = False
    recycle: Literal["shuffle", "turn"] = "shuffle"
    target_score: int | None = None
    deals: int | None = None
    max_turns: int = 200

    def __post_init__(self) -> None:
        self._check_number("players", 2, 6)
        object.__setattr__(self, "recycle", one_of("recycle", self.recycle, ("shuffle", "turn")))
        super().__post_init__()


@dataclass(frozen=True)
class GinRules(BaseRules):
    """Gin Rummy, with Oklahoma and Hollywood. `docs/gin.md` explains each option."""

    game: ClassVar[str] = "gin"

    knock_limit: int = 10
    gin_bonus: int = 25
    undercut_bonus: int = 25
    box_bonus: int = 25
    game_bonus: int = 100
    oklahoma: bool = False
    spades_double: bool = False
    hollywood: bool = False
    target_score: int | None = None
    deals: int | None = None
    max_turns: int = 200
    players: int = 2

    def __post_init__(self) -> None:
        require(whole_number("players", self.players, 0) == 2, "players must be 2 in Gin")
        object.__setattr__(self, "players", 2)
        self._check_number("knock_limit", 0, 10)
        for bonus in ("gin_bonus", "undercut_bonus", "box_bonus", "game_bonus"):
            self._check_number(bonus, 0, 1000)
        super().__post_init__()
        require(
            self.knock_limit == 10 or not self.oklahoma,
            "Under oklahoma the first upcard sets the limit, so knock_limit cannot be set too",
        )
        require(
            self.target_score or self.deals or not self.hollywood,
            "hollywood scores a match: give a target_score, such as 100",
        )


@dataclass(frozen=True)
class ManipulationRules(BaseRules):
    """Manipulation, also called Carousel. `docs/manipulation.md` explains each option."""

    game: ClassVar[str] = "manipulation"
    # No option, for no hand gets so far: every round of five turns draws or plays one of 106 cards.
    max_turns: ClassVar[int] = 1000

    players: int = 2
    ace_high: bool = True
    going_out_bonus: int = 25
    undercut_bonus: int = 10
    box_bonus: int = 25
    game_bonus: int = 100
    target_score: int | None = None
    deals: int | None = None

    def __post_init__(self) -> None:
        self._check_number("players", 2, 5)
        for bonus in ("going_out_bonus", "undercut_bonus", "box_bonus", "game_bonus"):
            self._check_number(bonus, 0, 1000)
        super().__post_init__()
