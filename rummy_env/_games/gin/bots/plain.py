"""The moves that need no judgment: the discard that leaves least, and putting a hand down."""

from rummy_env._engine.table import Table
from rummy_env._games.gin.deadwood import least_deadwood
from rummy_env._games.gin.legal import open_melds
from rummy_env._games.gin.state import DRAW_AFTER_PASSES, KNOCK_DISCARD, OFFER, PASS
from rummy_env._games.one_deck.actions import (
    DRAW_DISCARD,
    DRAW_STOCK,
    FIRST_RUN_LAYOFF,
    FIRST_SET_LAYOFF,
    discard_action,
    run_action,
    set_action,
)
from rummy_env._games.one_deck.arranging import FEWEST_POINTS, Board, arrange
from rummy_env._games.one_deck.cardsets import Cards, first, id_of, run_layoffs, same_rank, set_layoffs
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import lowest


@compiled
def cheapest_discard(hand: Cards, locked: Cards) -> tuple[Cards, int]:
    """The discard that leaves the least deadwood, the higher rank among equals, and that deadwood."""
    best, least, candidates = 0, 1000, hand & ~locked
    while candidates:
        card = first(candidates)
        candidates ^= card
        left = least_deadwood(hand ^ card)
        if left < least or (left == least and lowest(card) & 15 > lowest(best) & 15):
            best, least = card, left
    return best, least


@compiled
def draw_action(table: Table, wants_upcard: bool) -> int:
    if wants_upcard and table.phase != DRAW_AFTER_PASSES:
        return DRAW_DISCARD
    return PASS if table.phase == OFFER else DRAW_STOCK


@compiled
def move_after_knock(table: Table) -> int:
    """The next step to the least deadwood, for the knocker or the defender."""
    hand = table.hands[table.player]
    if table.phase == KNOCK_DISCARD:
        return discard_action(cheapest_discard(hand, table.locked)[0])
    sets, runs = open_melds(table)
    plan = arrange(hand, Board(runs, set_layoffs(sets), False, True, FEWEST_POINTS))
    if plan.sets:
        return set_action(plan.sets & same_rank(first(plan.sets)))
    if plan.runs:
        return run_action(plan.runs)
    if hand & run_layoffs(runs, False):  # Before the sets, since another card may follow on a run.
        return FIRST_RUN_LAYOFF + id_of(first(hand & run_layoffs(runs, False)))
    if hand & set_layoffs(sets):
        return FIRST_SET_LAYOFF + id_of(first(hand & set_layoffs(sets)))
    return PASS
