"""What the options of every game have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

from rummy_env._support.checks import InputError, flag, spelled_keys, unknown, whole_number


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
        """The game's name and its options, as `make_rules` takes them.

        A keyword-only option is left out at its default. Every new option is of that kind, so that it
        changes no stored file and no digest.
        """
        stated = [f.name for f in fields(self) if not f.kw_only or getattr(self, f.name) != f.default]
        return {"game": self.game} | {name: getattr(self, name) for name in stated}

    def __repr__(self) -> str:
        options = [f"{name}={value!r}" for name, value in self.to_dict().items() if name != "game"]
        return f"{type(self).__name__}({', '.join(options)})"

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
    """An option of other games is named as that, and anything else gets the nearest known name."""
    others = [rules for rules in BaseRules.__subclasses__() if name in (f.name for f in fields(rules))]
    if not others:
        return unknown("option", name, known)
    classes, games = [rules.__name__ for rules in others], [f"game={rules.game}" for rules in others]
    return InputError(f"{name} is an option of {' and '.join(classes)}: it needs {' or '.join(games)}")
