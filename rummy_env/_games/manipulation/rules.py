"""The options of Manipulation."""

from dataclasses import dataclass
from typing import ClassVar

from rummy_env._games.rules import BaseRules


@dataclass(frozen=True, repr=False)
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
