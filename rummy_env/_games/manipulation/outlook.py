"""What a turn opens to the rivals. Their hands are imagined from the unseen cards, and never read."""

from typing import Any, NamedTuple

import numpy as np

from rummy_env._engine.streams import shuffle
from rummy_env._engine.table import SEATS, Table, seat_after
from rummy_env._games.manipulation import locks
from rummy_env._games.manipulation.locks import LOCKS
from rummy_env._games.manipulation.questions import best_finish, faces_in
from rummy_env._games.manipulation.solver import SEARCHES, Search
from rummy_env._games.manipulation.state import (
    CANNOT_FINISH,
    EVERY_FACE,
    FACES,
    KNOCK_LIMIT,
    MOST_CARDS,
    POINTS,
    TABLE,
    unseen,
)
from rummy_env._games.manipulation.turns import is_open
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import stack_array
from rummy_env._jit.shared_code import compiled_once

_DEALS = 8
_COST_OF_A_PASS = 15  # A turn's worth is a guess that errs low, where the lead that a pass keeps is sure.

Rivals = Any  # One record of the type below: `stack_array(RIVALS, 1)[0]`.
_RIVALS = [
    ("player", "i8"),  # Whose rivals they are.
    ("deals", "i8"),
    ("hands", "i8", (_DEALS, SEATS)),  # By deal and rival.
    ("lowest_count", "f8"),  # What the rival with the fewest cards should count,
    ("all_counts", "f8"),  # and all of them together.
]
RIVALS = np.zeros(0, np.dtype(_RIVALS, align=True))


class Outlook(NamedTuple):
    lead: float  # By how much the player's count is the lowest, or less than 0.
    rival_keeps: float  # The fewest points that some rival could get down to.
    risk: float  # The share of the deals in which some rival could finish.
    stuck: float  # The player's own points that are stuck.
    reply: float  # With open cards: the worth of the rival's best lock.
    worth: float  # With open cards: about what the player can expect from the hand.


@compiled
def imagine(rivals: Rivals, table: Table, player: int) -> None:
    """Deal the unseen cards to the rivals a few times. The same position always gets the same deals."""
    cards, size, points = stack_array(table.stock_order, MOST_CARDS), 0, 0
    for face in range(FACES):
        for _ in range(unseen(table, player, face)):
            cards[size], size, points = face, size + 1, points + POINTS[face]
    rivals.player, rivals.deals, fewest = player, 1 if is_open(table) else _DEALS, size
    for deal in range(rivals.deals):
        shuffle(cards, size, deal)
        dealt = 0
        for rival in range(table.players - 1):
            held, hand = table.hand_sizes[seat_after(table, player, rival + 1)], 0
            for place in range(dealt, dealt + held):
                hand |= 1 << cards[place]
            rivals.hands[deal, rival], dealt, fewest = hand, dealt + held, min(fewest, held)
    rivals.lowest_count = points * fewest / max(size, 1)
    rivals.all_counts = points * (size - table.stock_size) / max(size, 1)


@compiled_once(SEARCHES.dtype, RIVALS.dtype, TABLE, np.bool_)
def outlook_at(search: Search, rivals: Rivals, table: Table, has_played: bool) -> Outlook:
    """For the table as a turn has left it."""
    laid, count = locks.faces_laid(table), table.hand_counts[rivals.player]
    hand = locks.with_released(table, faces_in(table.hands[rivals.player]))
    lead, stuck = rivals.lowest_count - count, 1.0 * locks.stuck_points(hand, laid, table.ace_high)
    total = finishes = keeps = 0
    for deal in range(rivals.deals):
        keeps = 1000
        for rival in range(table.players - 1):
            theirs = locks.with_released(table, rivals.hands[deal, rival])
            keeps = min(keeps, locks.stuck_points(theirs, laid, table.ace_high))
        total, finishes = total + keeps, finishes + (keeps <= KNOCK_LIMIT)
    if not is_open(table):
        return Outlook(lead, total / rivals.deals, finishes / rivals.deals, stuck, 0.0, 0.0)
    if table.blocked:
        return Outlook(lead, rivals.lowest_count, 0.0, stuck, 0.0, lead - _COST_OF_A_PASS)

    keeps = _solved(search, rivals, table, keeps)
    worth = 1.0 * locks.worth(table, count, keeps)
    if keeps <= KNOCK_LIMIT:
        return Outlook(lead, 1.0 * keeps, 1.0, stuck, -worth, worth)
    reply = locks.find_locks(table, rivals.hands[0, 0], hand, stack_array(rivals.hands, LOCKS))
    worth = (worth - 2 * reply) / 3 if has_played else lead - _COST_OF_A_PASS
    return Outlook(lead, 1.0 * keeps, 0.0, stuck, 1.0 * reply, worth)


@compiled
def _solved(search: Search, rivals: Rivals, table: Table, stuck: int) -> int:
    """Where the quick guess lets the open hand finish, the solver has the last word."""
    if stuck > KNOCK_LIMIT:
        return stuck
    hand = stack_array(table.on_table, FACES)
    for face in range(FACES):
        hand[face] = unseen(table, rivals.player, face)
    if best_finish(search, table, hand, EVERY_FACE, KNOCK_LIMIT)[0] == CANNOT_FINISH:
        return CANNOT_FINISH  # One search has shown it, where there would be one for each count.
    return best_finish(search, table, hand, EVERY_FACE, stuck)[0]
