"""The `ranked` encoding's few actions: what each stands for, and the order of the discards."""

import numpy as np

from rummy_env._engine.flow import move
from rummy_env._engine.table import ILLEGAL_MOVE, NO_MOVE, Row, Table, Tables, is_legal
from rummy_env._games.one_deck.actions import discard_action
from rummy_env._games.one_deck.cardsets import first
from rummy_env._games.one_deck.features import CARD, CARD_INPUTS, CONTEXT_START, SLOTS
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import copy_record, count, nth, stack_array
from rummy_env._jit.row_claims import Progress, all_done, take_rows
from rummy_env._support.arrays import Floats, Numbers

LEAVE_UPCARD, TAKE_UPCARD, MELD, LAY_OFF, BEST_DISCARD = range(5)
ACTION_COUNT = BEST_DISCARD + SLOTS
DISCARDS_SHOWN = 4
MOST_MOVES = SLOTS + 2  # In one step: a move for each card, a knock and a pass.

# An order of slots is one number, with four bits for each place and the best place lowest.
Order = int
_NO_SLOT = 15
_NO_SLOTS = (1 << 4 * SLOTS) - 1
_PRESENT, _LOCKED = map(list(CARD).index, ("present", "locked"))

# A table's `memo` has a bit for each legal action, then the order, and then a bit that keeps it from being 0.
LEGAL_BITS = (1 << ACTION_COUNT) - 1
_REMEMBERED = 1 << ACTION_COUNT + 4 * SLOTS


def move_for(table: Table, action: int, is_first: bool) -> int:
    """The first or a later move that an action below BEST_DISCARD stands for, or NO_MOVE if it has none.

    Each game implements this, from the mover's own cards and those on the table.
    """
    raise NotImplementedError


@compiled
def discard_order(inputs: Row, weights: Floats) -> Order:
    """The slots whose cards may be discarded, by the weighted sum of their inputs. Ties go in deck order."""
    scores, free = stack_array(weights, SLOTS), 0
    for slot in range(SLOTS):
        card, score = inputs[SLOTS + slot * CARD_INPUTS :], -np.inf
        if card[_PRESENT] > card[_LOCKED]:
            free, score = free | 1 << slot, 0.0
            for entry in range(CARD_INPUTS):
                score += weights[entry] * card[entry]
        scores[slot] = score
    order = _NO_SLOTS
    for slot in range(SLOTS):
        place = 0  # Counting the better slots needs no branch, as sorting would.
        for other in range(SLOTS):
            place += (scores[other] > scores[slot]) | (scores[other] == scores[slot]) & (other < slot)
        order ^= (_NO_SLOT ^ slot) * (free >> slot & 1) << 4 * place
    return order


@compiled
def write_observation(inputs: Row, size: int, order: Order, out: Row) -> None:
    """The context among the `size` inputs of `cards`, and then the inputs of the best few discards."""
    context = inputs[CONTEXT_START:size]
    for entry in range(len(context)):
        out[entry] = context[entry]
    for place in range(DISCARDS_SHOWN):
        slot = order >> 4 * place & 15
        card, shown = inputs[SLOTS + slot * CARD_INPUTS :], out[len(context) + place * CARD_INPUTS :]
        for entry in range(CARD_INPUTS):
            shown[entry] = 0 if slot == _NO_SLOT else card[entry]


@compiled
def remember(table: Table, order: Order) -> None:
    """Keep the mover's legal actions and this order with the table, so that a step need not find them."""
    legal = 0
    for action in range(BEST_DISCARD):
        legal |= is_legal(table, move_for(table, action, True)) << action
    cards, discards = table.hands[table.player], 0
    for slot in range(count(cards)):
        discards |= is_legal(table, discard_action(first(cards))) << slot
        cards ^= first(cards)
    for place in range(SLOTS):
        legal |= (discards >> (order >> 4 * place & 15) & 1) << BEST_DISCARD + place
    table.memo = _REMEMBERED | order << ACTION_COUNT | legal


def write_moves(progress: Progress, tables: Tables, rows: Numbers, actions: Numbers, moves: Numbers) -> bool:
    """For tables that `remember`. `moves` comes filled with NO_MOVE, and stays so at a finished table."""
    copy = stack_array(tables, 1)[0]
    mine = take_rows(progress, len(rows), 0)
    while len(mine):
        for i in mine:
            if not tables[rows[i]].over:
                _write_moves(tables[rows[i]], copy, actions[i], moves[i])
        mine = take_rows(progress, len(rows), len(mine))
    return all_done(progress, len(rows))


@compiled
def _write_moves(table: Table, copy: Table, action: int, out: Numbers) -> None:
    if not (0 <= action < ACTION_COUNT and table.memo >> action & 1):
        out[0] = ILLEGAL_MOVE
    elif action >= BEST_DISCARD:
        slot = table.memo >> ACTION_COUNT + 4 * (action - BEST_DISCARD) & 15
        out[0] = discard_action(1 << nth(table.hands[table.player], slot))
    elif action < MELD:
        out[0] = move_for(table, action, True)
    else:
        copy_record(copy, table)  # Playing the action on a copy shows which moves it takes.
        for made in range(MOST_MOVES):
            out[made] = move_for(copy, action, made == 0)
            if out[made] == NO_MOVE:
                break
            move(copy, out[made])
            if copy.player != table.player or copy.hand_over:
                break
