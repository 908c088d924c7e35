"""The few whole turns that are worth a look: the actions of `ranked`, and the choices of `expert-v1`.

A turn is tried on a copy of the table. Of that copy, only what the mover may know is ever read.
"""

from typing import Any

import numpy as np

from rummy_env._engine import interface
from rummy_env._engine.table import Table, is_legal
from rummy_env._games.manipulation import locks
from rummy_env._games.manipulation.locks import ACES, LOCKS, NATURAL
from rummy_env._games.manipulation.questions import (
    IMPOSSIBLE,
    completion,
    faces_in,
    largest_play,
    playable_cards,
    possible_names,
)
from rummy_env._games.manipulation.solver import MOST_BUDGET, SEARCHES, Search
from rummy_env._games.manipulation.state import (
    END,
    EVERY_FACE,
    FACES,
    FIRST_NAME,
    JOKER,
    KNOCK,
    KNOCK_LIMIT,
    MOST_CARDS,
    MOST_DECKS,
    NAME,
    POINTS,
    TABLE,
    Counts,
    Faces,
    dearest,
    unseen,
    unseen_faces,
)
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import copy_record, stack_array
from rummy_env._jit.shared_code import compiled_once

LOWEST_RANKS = "T74"  # Each band plays the cards from this rank up, and keeps the lower ones and the jokers.
BANDS = np.array([ACES * ((1 << 13) - (1 << "A23456789T".index(rank))) for rank in LOWEST_RANKS])

FINISH, STOP, PLAY_ALL, FIRST_LOCK = range(4)
FIRST_BAND = FIRST_LOCK + LOCKS
PLAY_LITTLE = FIRST_BAND + len(BANDS)
KINDS = PLAY_LITTLE + 1

MOST_MOVES = MOST_CARDS + 1 + MOST_DECKS  # The plays, the end and the names.

Trial = Any  # One record of the type below: `stack_array(TRIALS, 1)[0]`.
_TRIAL = [
    ("sheds", "i8", LOCKS),  # What each lock lets the mover play, or 0.
    ("after", TABLE),  # The table after the turn that was tried last,
    ("moves", "i8", MOST_MOVES),  # its moves,
    ("size", "i8"),  # their number,
    ("faces", "i8"),  # and the faces that it played.
]
TRIALS = np.zeros(0, np.dtype(_TRIAL, align=True))


@compiled
def is_open(table: Table) -> bool:
    """Whether every card is known: at two players with no stock, the rival holds all that are unseen."""
    return table.players == 2 and not table.stock_size


@compiled
def prepare(trial: Trial, table: Table) -> None:
    """Call this before turns are tried at a new position."""
    for place in range(LOCKS):
        trial.sheds[place] = 0
    if is_open(table) and table.playable:
        rival = locks.with_released(table, unseen_faces(table, table.player))
        locks.find_locks(table, faces_in(table.hands[table.player]), rival, trial.sheds)


@compiled_once(SEARCHES.dtype, TRIALS.dtype, TABLE, np.int64)
def try_turn(search: Search, trial: Trial, table: Table, kind: int) -> bool:
    """Play the rest of the mover's turn in this way. Gives whether there is such a turn."""
    copy_record(trial.after, table)
    trial.size = trial.faces = 0
    if kind == FINISH:
        return table.least_left <= KNOCK_LIMIT and _finish(search, trial)
    if kind == STOP:
        is_possible = is_legal(table, END) or table.phase == NAME
    elif FIRST_LOCK <= kind < FIRST_BAND:
        is_possible = _play_most(search, trial, trial.sheds[kind - FIRST_LOCK], True)
    elif FIRST_BAND <= kind < PLAY_LITTLE:
        is_possible = _play_most(search, trial, BANDS[kind - FIRST_BAND], False)
    else:  # The search for the most gives up on a huge hand that must keep much.
        is_possible = kind == PLAY_ALL and _play_most(search, trial, EVERY_FACE, False)
        is_possible = is_possible or _play_little(search, trial)
    if is_possible:
        _end(search, trial)
    return is_possible


@compiled
def _make(trial: Trial, move: int) -> None:
    interface.play(trial.after, move)
    trial.moves[trial.size] = move
    trial.size += 1
    if move < FACES:
        trial.faces |= 1 << move


@compiled
def _write_part(table: Table, faces: Faces, part: Counts) -> None:
    """The mover's cards of these faces."""
    for face in range(FACES):
        part[face] = table.hands[table.player, face] * (faces >> face & 1)


@compiled
def _finish(search: Search, trial: Trial) -> bool:
    _play_most(search, trial, EVERY_FACE, False)
    if not trial.after.hand_over:
        _make(trial, KNOCK)
    return True


@compiled
def _play_most(search: Search, trial: Trial, faces: Faces, hides_joker: bool) -> bool:
    """Play as many points as these faces allow.

    A joker is hidden by playing it in place of the cheapest card. Named so, it opens nothing to the rival.
    """
    table = trial.after
    most_left = table.least_left if faces == EVERY_FACE and table.least_left <= KNOCK_LIMIT else MOST_BUDGET
    faces = locks.without_stuck(table, faces & table.playable)
    if not faces:
        return False
    hand, cards = stack_array(table.on_table, FACES), stack_array(table.on_table, FACES)
    _write_part(table, faces, hand)
    budget = min(KNOCK_LIMIT, most_left)
    while not largest_play(search, table, hand, budget, cards):  # A tight budget fails quickly.
        if budget == most_left:
            return False
        budget = min(budget + 15, most_left)
    if hides_joker and faces_in(cards) and table.hands[table.player, JOKER]:
        cards[_cheapest(faces_in(cards))], cards[JOKER] = 0, 1
    while faces_in(cards):
        face = next_card(faces_in(cards))
        cards[face] -= 1
        _make(trial, face)
    return trial.size > 0


@compiled
def next_card(faces: Faces) -> int:
    """A turn plays the dearest card first, and its jokers last."""
    return dearest(faces & NATURAL) if faces & NATURAL else JOKER


@compiled
def _cheapest(faces: Faces) -> int:
    cheapest = JOKER
    for face in range(JOKER):
        if faces >> face & 1 and POINTS[face] < POINTS[cheapest]:
            cheapest = face
    return cheapest


@compiled
def _play_little(search: Search, trial: Trial) -> bool:
    """Play the dearest card with the fewest others. It tries to keep the best lock and any joker."""
    table = trial.after
    if not table.playable:
        return False
    hand, wanted = stack_array(table.on_table, FACES), trial.sheds[0] if trial.sheds[0] else NATURAL
    faces = playable_cards(search, table, table.hands[table.player], wanted & table.playable)
    faces = faces if faces else table.playable
    if table.divides:
        _make(trial, next_card(faces))
    most = 0
    while not table.hand_over:
        _write_part(table, faces, hand)
        needed = completion(search, table, hand, most, True)
        if needed == 0:
            break
        most = most + 1 if needed == IMPOSSIBLE else 0
        while needed > 0:
            _make(trial, next_card(needed))
            needed &= ~(1 << next_card(needed))
    return True


@compiled
def _end(search: Search, trial: Trial) -> None:
    table = trial.after
    if table.phase != NAME and not table.hand_over:
        _make(trial, END)
    while table.phase == NAME and not table.hand_over:
        _make(trial, best_name(table, possible_names(search, table)))


@compiled
def naming_risk(table: Table, face: int) -> int:
    """Least for a name that no rival can release, and then for one that the mover can."""
    if table.on_table[face]:
        return 10  # Anyone may take the joker at once.
    return 2 * unseen(table, table.player, face) - (table.hands[table.player, face] > 0)


@compiled
def best_name(table: Table, names: Faces) -> int:
    """The move that names a joker with the least risk, and then so that the most unseen cards stay stuck."""
    others, laid = unseen_faces(table, table.player) & NATURAL, locks.faces_laid(table)
    best, least = 0, (100, 0)
    for face in range(JOKER):
        if names >> face & 1:
            cost = naming_risk(table, face), -locks.stuck_points(others, laid | 1 << face, table.ace_high)
            if cost < least:
                best, least = face, cost
    return FIRST_NAME + best
