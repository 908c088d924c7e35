"""Basic Rummy under the `ranked` encoding: how discards rank, and how a hand is laid down."""

from types import MappingProxyType

from rummy_env._engine import interface
from rummy_env._engine.table import NO_MOVE, Table
from rummy_env._games.basic.going_out import best_play
from rummy_env._games.basic.state import TABLE
from rummy_env._games.one_deck import ranked
from rummy_env._games.one_deck.actions import (
    DRAW_DISCARD,
    DRAW_STOCK,
    FIRST_DISCARD,
    FIRST_MELD,
    FIRST_SET_LAYOFF,
)

# A multinomial logistic regression on the discards of champion-v0, rounded. A change needs a new encoding.
RANKING = MappingProxyType(
    {
        **{"left_cards": -5.3, "left_points": -8, "small_outs": 3.3, "big_outs": 3.7, "winning_outs": 3.9},
        **{"ending_outs": 2.9, "points_saved": 5.5, "partners": -3.7, "points": 4.2, "shown": 1.3},
        **{"left_over": 3, "in_set": -1.7, "in_run": 0.6, "ways_to_meld": -2.6, "fits_table": -2.7},
        **{"feeds": -0.4, "rank_known": -5, "suit_known": -2.3, "rank_refused": 0.4, "suit_refused": 1.1},
        **{"open_sets": -0.8, "open_runs": -0.2, "opens_layoffs": 0.3, "edge": 0.2},
    }
)


@interface.implements(ranked.move_for, TABLE)
def move_for(table: Table, action: int, is_first: bool) -> int:
    """MELD lays the whole best arrangement down, starting with a meld. LAY_OFF makes only its lay-offs."""
    if action < ranked.MELD:
        return DRAW_STOCK if action == ranked.LEAVE_UPCARD else DRAW_DISCARD
    meld, meld_cost = best_play(table, FIRST_MELD, FIRST_SET_LAYOFF, NO_MOVE)
    layoff, layoff_cost = best_play(table, FIRST_SET_LAYOFF, FIRST_DISCARD, NO_MOVE)
    if action == ranked.LAY_OFF:
        if table.one_meld_per_turn and meld_cost < layoff_cost:  # The turn's one meld is still to come.
            layoff, layoff_cost = best_play(table, FIRST_SET_LAYOFF, FIRST_DISCARD, meld)
        return layoff if layoff_cost <= meld_cost else NO_MOVE
    if meld_cost <= layoff_cost:
        return meld
    return NO_MOVE if is_first else layoff
