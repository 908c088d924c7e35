"""How little a turn can leave in the hand, and so whether the hand can go out."""

from rummy_env._engine.flow import refresh_moves
from rummy_env._engine.table import NO_MOVE, Table, Tables
from rummy_env._games.basic.legal import can_finish
from rummy_env._games.basic.state import DRAW, PLAY
from rummy_env._games.one_deck.actions import (
    ACTION_CARDS,
    DRAW_DISCARD,
    FIRST_DISCARD,
    FIRST_MELD,
    FIRST_RUN,
    FIRST_RUN_LAYOFF,
    FIRST_SET_LAYOFF,
)
from rummy_env._games.one_deck.arranging import FEWEST_CARDS, Board, Plan, arrange, cost
from rummy_env._games.one_deck.cardsets import Cards, first, set_layoffs
from rummy_env._games.one_deck.features import Offsets
from rummy_env._games.one_deck.observation import MAX_HAND, cards_at
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, lowest
from rummy_env._support.arrays import Flags, Floats, Numbers

_NO_PLAY = 10**9  # As a cost.
_TWO_CARDS = 2 * FEWEST_CARDS  # A lower cost leaves only the card to discard, or none.


def mark_sure_wins(scratch: Tables, observations: Floats, lists: Numbers, at: Offsets, keeps: Flags) -> None:
    """Each observation is laid out on the scratch table, with its player in seat 0."""
    table = scratch[0]
    for row in range(len(lists)):
        _lay_out(table, observations[row], at)
        hand = table.hands[0]
        if count(hand) > MAX_HAND or count(arrange(hand, full_board(table)).left) > 1:
            continue
        refresh_moves(table)
        for place, action in enumerate(lists[row]):
            if action == DRAW_DISCARD:
                keeps[row, place] = best_play(table, FIRST_MELD, FIRST_DISCARD, NO_MOVE)[1] < _TWO_CARDS
            elif action >= FIRST_DISCARD:
                keeps[row, place] = hand == ACTION_CARDS[action]
            elif action >= FIRST_MELD:
                keeps[row, place] = _cost_after(table, action, NO_MOVE) < _TWO_CARDS


@compiled
def _lay_out(table: Table, seen: Floats, at: Offsets) -> None:
    """Before the draw only the upcard is sure, so the table is as it would be with that card taken."""
    table.phase = PLAY
    table.locked = first(cards_at(seen, at.upcard if seen[at.phase + DRAW] > 0.5 else at.locked))
    table.hands[0] = cards_at(seen, at.hand) | table.locked
    table.sets, table.runs = cards_at(seen, at.table_sets), cards_at(seen, at.table_runs)
    table.has_melded[0] = seen[at.has_melded] > 0.5
    table.meld_before_layoff = seen[at.meld_before_layoff] > 0.5
    table.ace_high, table.must_discard = seen[at.ace_high] > 0.5, seen[at.must_discard] > 0.5
    table.one_meld_per_turn = seen[at.one_meld_per_turn] > 0.5


@compiled
def best_play(table: Table, start: int, stop: int, meld: int) -> tuple[int, int]:
    """Among these actions, the legal one after which the turn can end with the least left, and that cost."""
    best, least = NO_MOVE, _NO_PLAY
    for word in range(start >> 6, (stop >> 6) + 1):
        bits = table.legal[word]
        while bits:
            action = 64 * word + lowest(bits)
            bits &= bits - 1  # Clears the lowest bit.
            if start <= action < stop:
                left = _cost_after(table, action, meld)
                if left < least or (
                    left == least < _NO_PLAY and count(ACTION_CARDS[action]) > count(ACTION_CARDS[best])
                ):
                    best, least = action, left
    return best, least


@compiled
def _cost_after(table: Table, action: int, meld: int) -> int:
    """After `action`, and then `meld` if that is a move, with all lay-offs and any further melds allowed."""
    cards, to_sets = ACTION_CARDS[action], _to_sets(action)
    if meld != NO_MOVE:
        overlap = cards & ACTION_CARDS[meld]
        cards, to_sets = cards | ACTION_CARDS[meld], to_sets | _to_sets(meld)
        if overlap or not can_finish(table, to_sets, cards ^ to_sets):
            return _NO_PLAY
    runs, set_fits = table.runs | cards ^ to_sets, set_layoffs(table.sets | to_sets)
    board = Board(runs, set_fits, table.ace_high, not table.one_meld_per_turn, FEWEST_CARDS)
    hand = table.hands[table.player] ^ cards
    return cost(least_left(hand, table.locked, table.must_discard, board, True), board)


@compiled
def _to_sets(action: int) -> Cards:
    return ACTION_CARDS[action] if action < FIRST_RUN or FIRST_SET_LAYOFF <= action < FIRST_RUN_LAYOFF else 0


@compiled
def full_board(table: Table) -> Board:
    """All that the table offers, in this turn or a later one."""
    return Board(table.runs, set_layoffs(table.sets), table.ace_high, True, FEWEST_CARDS)


@compiled
def plan_for_now(cards: Cards, board: Board, may_lay_off: bool) -> Plan:
    """The best arrangement. Without `may_lay_off`, it has lay-offs only if it also has a meld."""
    plan = arrange(cards, board)
    if may_lay_off or plan.sets or plan.runs:
        return plan
    return arrange(cards, Board(0, 0, board.ace_high, board.may_meld, board.card_cost))


@compiled
def least_left(hand: Cards, locked: Cards, must_discard: bool, board: Board, may_lay_off: bool) -> Cards:
    """The cheapest cards to keep, the discard among them, if the turn is to end with that or by going out."""
    left = plan_for_now(hand, board, may_lay_off).left
    if left & ~locked or (left == 0 and not must_discard):
        return left
    best, spares = hand, hand & ~locked
    while spares:
        spare = first(spares)
        spares ^= spare
        left = plan_for_now(hand ^ spare, board, may_lay_off).left | spare
        if cost(left, board) < cost(best, board):
            best = left
    return best
