"""The options of basic Rummy."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal

from rummy_env._games.one_deck.rules import check_sizes
from rummy_env._games.rules import BaseRules
from rummy_env._support.checks import one_of

_USUAL_DEAL = {2: 10, 3: 7, 4: 7, 5: 6, 6: 6}  # By the number of players.


@dataclass(frozen=True, repr=False)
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
    _: KW_ONLY
    ranks: int = 13
    suits: int = 4
    hand_size: int | None = None

    def __post_init__(self) -> None:
        self._check_number("players", 2, 6)
        object.__setattr__(self, "recycle", one_of("recycle", self.recycle, ("shuffle", "turn")))
        super().__post_init__()
        check_sizes(self, spare=2)

    @property
    def cards_dealt(self) -> int:
        return self.hand_size or _USUAL_DEAL[self.players]
