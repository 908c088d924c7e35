"""The options of Gin Rummy."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from rummy_env._games.gin.state import LAST_STOCK
from rummy_env._games.one_deck.rules import check_sizes
from rummy_env._games.rules import BaseRules
from rummy_env._support.checks import require, whole_number


@dataclass(frozen=True, repr=False)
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
    _: KW_ONLY
    ranks: int = 13
    suits: int = 4
    hand_size: int | None = None

    def __post_init__(self) -> None:
        require(whole_number("players", self.players, 0) == 2, "players must be 2 in Gin")
        object.__setattr__(self, "players", 2)
        self._check_number("knock_limit", 0, 10)
        for bonus in ("gin_bonus", "undercut_bonus", "box_bonus", "game_bonus"):
            self._check_number(bonus, 0, 1000)
        super().__post_init__()
        check_sizes(self, spare=LAST_STOCK + 2)
        require(
            self.knock_limit == 10 or not self.oklahoma,
            "With oklahoma, the first upcard sets the knock limit, so you cannot also set knock_limit",
        )
        require(
            self.target_score or self.deals or not self.hollywood,
            "hollywood needs a match of several hands: give a target_score, such as 100",
        )

    @property
    def cards_dealt(self) -> int:
        return self.hand_size or 10
