"""The `ranked` encoding's few actions: what each stands for, and the order of the discards."""

from rummy_env._engine.flow import move
from rummy_env._engine.table import ILLEGAL_MOVE, NO_MOVE, Row, Table, Tables, is_legal
from rummy_env._games.one_deck.action_numbers import FIRST_DISCARD
from rummy_env._games.one_deck.features import CARD, CARD_INPUTS, CONTEXT_START, SLOTS
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import stack_array
from rummy_env._support.arrays import Flags, Floats, Numbers

LEAVE_UPCARD, TAKE_UPCARD, MELD, LAY_OFF, BEST_DISCARD = range(5)
ACTION_COUNT = BEST_DISCARD + SLOTS
DISCARDS_SHOWN = 4
MOST_MOVES = SLOTS + 2  # In one step: a move for each card, a knock and a pass.

# An order of slots is one number, with four bits for each place and the best place lowest.
Order = int
_NO_SLOT = 15
_PRESENT, _LOCKED = CARD.index("present"), CARD.index("locked")


def move_for(table: Table, action: int, first: bool) -> int:
    """The `first` or a later move that an action below BEST_DISCARD stands for, or NO_MOVE if it has none.

    Each game implements this, from the mover's own cards and those on the table.
    """
    raise NotImplementedError


@compiled
def discard_order(inputs: Row, weights: Floats) -> Order:
    """The slots whose cards may be discarded, by the weighted sum of their inputs. Ties go in deck order."""
    scores, waiting = stack_array(weights, SLOTS), 0
    for slot in range(SLOTS):
        at, score = SLOTS + slot * CARD_INPUTS, 0.0
        for entry in range(CARD_INPUTS):
            score += weights[entry] * inputs[at + entry]
        scores[slot] = score
        waiting |= (inputs[at + _PRESENT] > inputs[at + _LOCKED]) << slot
    order = 0
    for place in range(SLOTS):
        best = _NO_SLOT
        for slot in range(SLOTS):
            if waiting >> slot & 1 and (best == _NO_SLOT or scores[slot] > scores[best]):
                best = slot
        waiting &= ~(1 << best)
        order |= best << 4 * place
    return order


@compiled
def write_observation(inputs: Row, size: int, order: Order, out: Row) -> None:
    """The context among the `size` inputs of `cards`, and then the inputs of the best few discards."""
    context = size - CONTEXT_START
    for entry in range(context):
        out[entry] = inputs[CONTEXT_START + entry]
    for place in range(DISCARDS_SHOWN):
        slot = order >> 4 * place & 15
        for entry in range(CARD_INPUTS):
            value = 0 if slot == _NO_SLOT else inputs[SLOTS + slot * CARD_INPUTS + entry]
            out[context + place * CARD_INPUTS + entry] = value


@compiled
def write_mask(table: Table, inputs: Row, order: Order, out: Flags) -> None:
    for action in range(ACTION_COUNT):
        out[action] = _first_move(table, inputs, order, action) != NO_MOVE


@compiled
def write_moves(tables: Tables, row: int, inputs: Row, order: Order, action: int, out: Numbers) -> None:
    """Play the action on a copy of the table, to see which moves it takes."""
    copy = stack_array(tables, 1)
    copy[0] = tables[row]
    table, made = copy[0], 0
    next_move = _first_move(table, inputs, order, action)
    out[0] = ILLEGAL_MOVE
    while next_move != NO_MOVE:
        out[made] = next_move
        made += 1
        if action != MELD and action != LAY_OFF:
            break
        move(table, next_move)
        goes_on = table.player == tables[row].player and not table.hand_over
        next_move = move_for(table, action, False) if goes_on else NO_MOVE


@compiled
def _first_move(table: Table, inputs: Row, order: Order, action: int) -> int:
    if not 0 <= action < ACTION_COUNT:
        return NO_MOVE
    if action < BEST_DISCARD:
        first = move_for(table, action, True)
    else:
        slot = order >> 4 * (action - BEST_DISCARD) & 15
        first = NO_MOVE if slot == _NO_SLOT else FIRST_DISCARD + int(inputs[slot])
    return first if is_legal(table, first) else NO_MOVE
