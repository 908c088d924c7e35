"""Basic Rummy under the `ranked` encoding: how discards rank, and how a hand is laid down."""

from types import MappingProxyType

from rummy_env._engine import interface
from rummy_env._engine.table import NO_MOVE, Table
from rummy_env._games.basic.legal import can_finish
from rummy_env._games.basic.state import TABLE
from rummy_env._games.one_deck import ranked
from rummy_env._games.one_deck.action_numbers import (
    ACTION_CARDS,
    FIRST_DISCARD,
    FIRST_MELD,
    FIRST_RUN,
    FIRST_RUN_LAYOFF,
    FIRST_SET_LAYOFF,
)
from rummy_env._games.one_deck.arranging import FEWEST_CARDS, Board, arrange, cost
from rummy_env._games.one_deck.cardsets import Cards, first, set_layoffs
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, lowest
from rummy_env.actions import DRAW_DISCARD, DRAW_STOCK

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

_NO_PLAY = 10**9  # As a cost.


@interface.implements(ranked.move_for, TABLE)
def move_for(table: Table, action: int, first: bool) -> int:
    """MELD lays the whole best arrangement down, starting with a meld. LAY_OFF makes only its lay-offs."""
    if action < ranked.MELD:
        return DRAW_STOCK if action == ranked.LEAVE_UPCARD else DRAW_DISCARD
    meld, meld_cost = _best_play(table, FIRST_MELD, FIRST_SET_LAYOFF, NO_MOVE)
    layoff, layoff_cost = _best_play(table, FIRST_SET_LAYOFF, FIRST_DISCARD, NO_MOVE)
    if action == ranked.LAY_OFF:
        if table.one_meld_per_turn and meld_cost < layoff_cost:  # The turn's one meld is still to come.
            layoff, layoff_cost = _best_play(table, FIRST_SET_LAYOFF, FIRST_DISCARD, meld)
        return layoff if layoff_cost <= meld_cost else NO_MOVE
    if meld_cost <= layoff_cost:
        return meld
    return NO_MOVE if first else layoff


@compiled
def _best_play(table: Table, start: int, stop: int, meld: int) -> tuple[int, int]:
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
    return _least_left(table.hands[table.player] ^ cards, table.locked, table.must_discard, board)


@compiled
def _to_sets(action: int) -> Cards:
    return ACTION_CARDS[action] if action < FIRST_RUN or FIRST_SET_LAYOFF <= action < FIRST_RUN_LAYOFF else 0


@compiled
def _least_left(hand: Cards, locked: Cards, must_discard: bool, board: Board) -> int:
    """The cost of what must stay in the hand, if the turn is to end with a discard or by going out."""
    left = arrange(hand, board).left
    if left & ~locked or (left == 0 and not must_discard):
        return cost(left, board)
    least, spares = cost(hand, board), hand & ~locked
    while spares:
        spare = first(spares)
        spares ^= spare
        least = min(least, cost(arrange(hand ^ spare, board).left | spare, board))
    return least
