"""What the rules ask the solver about a table.

A named joker is one more card of its face. An unnamed one may be any card, and must be used. A real card
releases the jokers that are named after it, so a question about a hand is put once for each way to do that.
"""

from rummy_env._engine.table import Table
from rummy_env._games.manipulation.solver import (
    FREE,
    KEPT_POINTS,
    STEPS,
    USED_CARDS,
    Search,
    find,
    forget,
)
from rummy_env._games.manipulation.state import (
    CANNOT_FINISH,
    FACES,
    JOKER,
    POINTS,
    UNNAMED,
    Counts,
    Faces,
)
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, stack_array

IMPOSSIBLE = -1
_ALL_NAMES = (1 << STEPS) - 1


@compiled
def pose(search: Search, cards: Counts, jokers: int, ace_high: bool) -> None:
    """Ask about exactly these cards and so many unnamed jokers."""
    for face in range(STEPS):
        search.least[face] = search.most[face] = cards[face]
    search.least_jokers = search.most_jokers = jokers
    search.ace_high, search.pays_for = ace_high, FREE
    forget(search)


@compiled
def _pose_table(search: Search, table: Table, released: int) -> None:
    """Ask about the table alone. `released` has a bit for each named joker that counts as unnamed."""
    pose(search, table.on_table, 0, table.ace_high)
    for joker in range(table.on_table[JOKER]):
        name = table.names[joker]
        if name == UNNAMED or released >> joker & 1:
            search.least_jokers += 1
            search.most_jokers += 1
        else:
            search.least[name] += 1
            search.most[name] += 1


@compiled
def _pose_turn(search: Search, table: Table, hand: Counts, released: int) -> Faces:
    """Ask about the table and any part of a hand. Gives the cards that the hand must play to release."""
    _pose_table(search, table, released)
    due = 0
    for joker in range(table.on_table[JOKER]):
        name = table.names[joker]
        if name == UNNAMED or table.on_table[name]:
            if not released >> joker & 1:
                return IMPOSSIBLE
        elif released >> joker & 1:
            if not hand[name]:
                return IMPOSSIBLE
            search.least[name] += not due >> name & 1
            due |= 1 << name
    for face in range(STEPS):
        search.most[face] += hand[face]
    search.most_jokers += hand[JOKER]
    return due


@compiled
def table_divides(search: Search, table: Table) -> bool:
    _pose_table(search, table, 0)
    return find(search, 0, 0, 0)


@compiled
def possible_names(search: Search, table: Table) -> Faces:
    """The cards that an unnamed joker can be, on a table that then divides."""
    _pose_table(search, table, 0)
    names = 0
    while names != _ALL_NAMES and find(search, 0, _ALL_NAMES & ~names, 0):
        names |= search.names
    return names


@compiled
def faces_in(hand: Counts) -> Faces:
    faces = 0
    for face in range(FACES):
        faces |= (hand[face] > 0) << face
    return faces


@compiled
def playable_cards(search: Search, table: Table, whole_hand: Counts, candidates: Faces) -> Faces:
    """The candidates that a hand can play, with further ones if need be. Each answer shows several."""
    hand = stack_array(whole_hand, FACES)
    for face in range(FACES):
        hand[face] = whole_hand[face] * (candidates >> face & 1)
    held, playable = faces_in(hand) & _ALL_NAMES, 0
    for released in range(1 << table.on_table[JOKER]):
        due = _pose_turn(search, table, hand, released)
        if due == IMPOSSIBLE or (due & ~playable and not find(search, 0, 0, 0)):
            continue
        playable |= due
        while held & ~playable and find(search, held & ~playable, 0, 0):
            playable |= search.cards | (search.jokers > search.least_jokers) << JOKER
        if hand[JOKER] and not playable >> JOKER:
            search.least_jokers += 1
            playable |= find(search, 0, 0, 0) << JOKER
    return playable


@compiled
def best_finish(
    search: Search, table: Table, hand: Counts, playable: Faces, at_least: int
) -> tuple[int, Faces]:
    """The fewest points that a hand can keep, if they allow a knock, and the faces to play for that."""
    stuck = 0
    for face in range(len(hand)):
        stuck += hand[face] * POINTS[face] * (not playable >> face & 1)
    stuck, least, cards = max(stuck, at_least), CANNOT_FINISH, 0
    for released in range(1 << table.on_table[JOKER]):
        if stuck >= least:
            break
        due = _pose_turn(search, table, hand, released)
        search.least_jokers, search.pays_for = search.most_jokers, KEPT_POINTS
        for points in range(stuck, 0 if due == IMPOSSIBLE else least):
            if find(search, 0, 0, points):
                least, cards = points, search.cards | due | (hand[JOKER] > 0) << JOKER
                break
    return least, cards


@compiled
def largest_play(search: Search, table: Table, hand: Counts, most_left: int, cards: Counts) -> bool:
    """Write the cards of a hand that count the most, of those with which the table divides.

    Gives whether there is a way to leave at most `most_left` points, which may be up to MOST_BUDGET.
    """
    least = most_left + 1
    for jokers in range(hand[JOKER], -1, -1):
        kept_jokers = (hand[JOKER] - jokers) * POINTS[JOKER]
        for released in range((1 << table.on_table[JOKER]) - 1, -1, -1):
            due = _pose_turn(search, table, hand, released)
            search.least_jokers = search.most_jokers = search.least_jokers + jokers
            search.pays_for = KEPT_POINTS
            while due != IMPOSSIBLE and least > kept_jokers and find(search, 0, 0, least - kept_jokers - 1):
                least, cards[JOKER] = kept_jokers, jokers
                for face in range(STEPS):
                    cards[face] = (
                        (due >> face & 1) + (search.cards >> face & 1) + (search.doubles >> face & 1)
                    )
                    least += (hand[face] - cards[face]) * POINTS[face]
    return least <= most_left


@compiled
def completion(search: Search, table: Table, hand: Counts, most: int, is_limited: bool) -> Faces:
    """The faces of some cards of a hand with which the table divides: if `is_limited`, of `most` cards."""
    for released in range(1 << table.on_table[JOKER]):
        for jokers in range(hand[JOKER] + 1):
            due = _pose_turn(search, table, hand, released)
            budget = most - jokers - count(due) if is_limited else 0
            search.least_jokers = search.most_jokers = search.least_jokers + jokers
            search.pays_for = USED_CARDS if is_limited else FREE
            if due != IMPOSSIBLE and budget >= 0 and find(search, 0, 0, budget):
                return search.cards | due | (jokers > 0) << JOKER
    return IMPOSSIBLE
