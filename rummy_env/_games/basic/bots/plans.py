"""From an arrangement of the mover's hand to the moves that put it on the table."""

from rummy_env._engine.table import NO_MOVE, Table, is_legal
from rummy_env._games.basic.going_out import least_left, plan_for_now
from rummy_env._games.basic.legal import may_lay_off, may_meld
from rummy_env._games.one_deck.actions import (
    ACTION_CARDS,
    FIRST_RUN_LAYOFF,
    FIRST_SET_LAYOFF,
    run_action,
    set_action,
)
from rummy_env._games.one_deck.arranging import FEWEST_CARDS, Board
from rummy_env._games.one_deck.cardsets import Cards, as_cards, first, id_of, same_rank, set_layoffs
from rummy_env._jit.compiling import compiled


@compiled
def cards_to_play(table: Table, hand: Cards, locked: Cards) -> Cards:
    """The most of `hand` that can be played with the turn still finished afterwards."""
    return hand ^ least_left(hand, locked, table.must_discard, _board_now(table), may_lay_off(table))


@compiled
def _board_now(table: Table) -> Board:
    return Board(table.runs, set_layoffs(table.sets), table.ace_high, may_meld(table), FEWEST_CARDS)


@compiled
def next_play(table: Table, cards: Cards) -> int:
    """A legal meld or lay-off from the best arrangement of these cards, or NO_MOVE."""
    plan = plan_for_now(cards, _board_now(table), may_lay_off(table))
    choice, sets, runs = NO_MOVE, plan.sets, plan.runs
    while sets or runs:
        if sets:
            action = set_action(sets & same_rank(first(sets)))
            sets ^= ACTION_CARDS[action]
        else:
            action = run_action(runs)
            runs &= runs + first(runs)  # The carry clears the lowest stretch of bits.
        # If only one meld is allowed, it should be the one that the upcard was taken for.
        if is_legal(table, action) and (choice == NO_MOVE or ACTION_CARDS[action] & table.locked):
            choice = action
    if choice != NO_MOVE:
        return choice

    layoffs = cards & ~(plan.left | plan.sets | as_cards(plan.runs, table.ace_high))
    while layoffs:
        card = first(layoffs)
        layoffs ^= card
        if is_legal(table, FIRST_RUN_LAYOFF + id_of(card)):
            return FIRST_RUN_LAYOFF + id_of(card)
        if choice == NO_MOVE and is_legal(table, FIRST_SET_LAYOFF + id_of(card)):
            choice = FIRST_SET_LAYOFF + id_of(card)  # Last, since a run may still grow through this card.
    return choice
