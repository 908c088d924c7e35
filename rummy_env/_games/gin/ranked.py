"""Gin under the `ranked` encoding: how discards rank, and what follows a knock."""

from types import MappingProxyType

from rummy_env._engine import interface
from rummy_env._engine.table import NO_MOVE, Table
from rummy_env._games.gin.bots.plain import move_after_knock
from rummy_env._games.gin.state import DISCARD, KNOCK, LAYOFF, OFFER, PASS, TABLE
from rummy_env._games.one_deck import ranked
from rummy_env._games.one_deck.actions import DRAW_DISCARD, DRAW_STOCK

# Set by hand, so that a point of deadwood costs 1 once the inputs are scaled. A change needs a new encoding.
RANKING = MappingProxyType(
    {
        **{"left_cards": -16, "left_points": -30, "big_outs": 2, "ending_outs": 2, "points_saved": 7},
        **{"feeds": -4, "rank_known": -4, "suit_known": -4, "open_sets": -2, "open_runs": -2},
    }
)


@interface.implements(ranked.move_for, TABLE)
def move_for(table: Table, action: int, is_first: bool) -> int:
    """MELD is the knock and all that the knocker then does. LAY_OFF is the defender's whole answer."""
    if action == ranked.LEAVE_UPCARD:
        return PASS if table.phase == OFFER else DRAW_STOCK
    if action == ranked.TAKE_UPCARD:
        return DRAW_DISCARD
    if table.phase < DISCARD or (action == ranked.LAY_OFF) != (table.phase == LAYOFF):
        return NO_MOVE
    return KNOCK if table.phase == DISCARD else move_after_knock(table)
