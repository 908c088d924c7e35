"""From an arrangement of the mover's hand to the moves that put it on the table."""

from rummy_env._engine.table import NO_MOVE, Table, is_legal
from rummy_env._games.basic.legal import may_lay_off, may_meld
from rummy_env._games.one_deck.action_numbers import (
    ACTION_CARDS,
    FIRST_RUN_LAYOFF,
    FIRST_SET_LAYOFF,
    run_action,
    set_action,
)
from rummy_env._games.one_deck.arranging import FEWEST_CARDS, Board, Plan, arrange, cost
from rummy_env._games.one_deck.cardsets import Cards, as_cards, first, id_of, same_rank, set_layoffs
from rummy_env._jit.compiling import compiled


@compiled
def full_board(table: Table) -> Board:
    """All that the table offers, in this turn or a later one."""
    return Board(table.runs, set_layoffs(table.sets), table.ace_high, True, FEWEST_CARDS)


@compiled
def plan_for_now(table: Table, cards: Cards) -> Plan:
    """The best arrangement of these cards, without the kinds of play that the rules now bar."""
    board = Board(table.runs, set_layoffs(table.sets), table.ace_high, may_meld(table), FEWEST_CARDS)
    plan = arrange(cards, board)
    if may_lay_off(table) or plan.sets or plan.runs:
        return plan
    return arrange(cards, Board(0, 0, board.ace_high, board.may_meld, board.card_cost))


@compiled
def cards_to_play(table: Table, hand: Cards, locked: Cards) -> Cards:
    """The most of `hand` that can be played with the turn still finished afterwards."""
    left = plan_for_now(table, hand).left
    if left & ~locked or (left == 0 and not table.must_discard):
        return hand ^ left
    board, best, spares = full_board(table), hand, hand & ~locked
    while spares:
        spare = first(spares)
        spares ^= spare
        left = plan_for_now(table, hand ^ spare).left | spare
        if cost(left, board) < cost(best, board):
            best = left
    return hand ^ best


@compiled
def next_play(table: Table, cards: Cards) -> int:
    """A legal meld or lay-off from the best arrangement of these cards, or NO_MOVE."""
    plan = plan_for_now(table, cards)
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
