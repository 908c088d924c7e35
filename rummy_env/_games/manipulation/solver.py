"""Whether cards divide into melds.

A depth-first search takes the 52 faces rank by rank, and within a rank suit by suit. At each face it chooses
how many cards to use, how many jokers stand for that face, and how many of them all go into sets. The rest go
into runs, in the one way that is never worse: first the runs that are still too short, then the long ones.

All that later faces need to know fits one integer, the state. States that led nowhere are remembered in a
table of fixed size. When it overflows, some are forgotten and searched again, which costs only time.
"""

from typing import Any

import numpy as np

from rummy_env._games.manipulation.state import POINTS, Faces
from rummy_env._jit.compiling import compiled

Search = Any  # One record of the type below: `stack_array(SEARCHES, 1)[0]`.

STEPS = 52
ACE, QUEEN, KING = 0, 11, 12
FREE, KEPT_POINTS, USED_CARDS = range(3)  # What a budget pays for.

_MOST_CHOICES = 64  # At most 55 arise: for an ace, with two in hand and two jokers.
_FIRST_MEMORY, _MOST_MEMORY = 2**8, 2**15

SEARCHES = np.zeros(
    0,
    np.dtype(
        [
            # The question.
            ("least", "i1", STEPS),  # So many cards of each face must be used,
            ("most", "i1", STEPS),  # and so many may be.
            ("least_jokers", "i8"),
            ("most_jokers", "i8"),
            ("ace_high", "?"),
            ("pays_for", "i8"),
            # A search that seeks must use one of these cards beyond the least, or give one of these names.
            ("sought_cards", "i8"),
            ("sought_names", "i8"),
            ("last_chance", "i8"),  # The last step at which it can.
            # The answer.
            ("cards", "i8"),  # The faces used beyond the least.
            ("names", "i8"),
            ("jokers", "i8"),
            ("budget", "i8"),  # What is left of it.
            # The way there.
            ("states", "i8", STEPS + 1),
            ("choices", "i8", (STEPS, _MOST_CHOICES)),
            ("untried", "i8", STEPS),
            ("memory", "i8"),  # How much of `failures` is in use.
            ("remembered", "i8"),
            ("failures", "i8", _MOST_MEMORY),
        ],
        align=True,
    ),
)

# Where the parts of a state start. Unless it says otherwise, each has two bits: a third run side by side
# in one suit would take three jokers.
_RUNS = 0  # For each suit, how many open runs have one card, two cards, and more.
_HIGH_ACES = 24  # For each suit, the aces that wait to follow a king.
_SETS = 32  # The sets of this rank: the most cards that any suit gave to them.
_SET_CARDS = 34  # Four bits.
_JOKERS = 38
_STEP = 40  # Six bits.
_BUDGET = 46  # Seven bits.
_SEEKING = 1 << 53
_BEYOND_LEAST = 1 << 54  # The last step used such a card. That is for the answer, and no part of the state.
_DEAD = -1
_HASH = 0x2545F4914F6CDD1D


@compiled
def forget(search: Search) -> None:
    """Failures stay true while a question only gets harder. Call this when it changes in any other way."""
    _clear(search, _FIRST_MEMORY)


@compiled
def find(search: Search, sought_cards: Faces, sought_names: Faces, budget: int) -> bool:
    """Whether there is a division. If anything is sought, it must have one of those things."""
    search.sought_cards, search.sought_names = sought_cards, sought_names
    sought = sought_cards | sought_names
    search.last_chance = STEPS - 1
    while sought and not sought >> _face_at(search.last_chance) & 1:
        search.last_chance -= 1

    step = 0
    _enter(search, step, budget << _BUDGET | _SEEKING * (sought != 0))
    while step >= 0:
        if search.untried[step] == 0:
            _remember(search, search.states[step] & ~_BEYOND_LEAST)
            step -= 1
            continue
        search.untried[step] -= 1
        state = search.choices[step, search.untried[step]]
        if step == STEPS - 1:
            search.states[STEPS] = state
            _write_answer(search)
            return True
        if search.failures[_slot(search, state & ~_BEYOND_LEAST)] != state & ~_BEYOND_LEAST:
            step += 1
            _enter(search, step, state)
    return False


@compiled
def _face_at(step: int) -> int:
    return 13 * (step & 3) + (step >> 2)


@compiled
def _two_bits(state: int, start: int) -> int:
    return state >> start & 3


@compiled
def _enter(search: Search, step: int, state: int) -> None:
    """List the states that can follow. The last is tried first: no jokers, and as many cards as may be."""
    search.states[step] = state
    state = (state & ~_BEYOND_LEAST) + (1 << _STEP)
    face, size = _face_at(step), 0
    may_be_high = search.ace_high and step >> 2 == ACE
    for jokers in range(search.most_jokers - _two_bits(state, _JOKERS), -1, -1):
        for cards in range(search.least[face], search.most[face] + 1):
            paid = _use(search, step, state, cards, jokers)
            if paid == _DEAD:
                continue
            for in_sets in range(min(cards + jokers, 3), -1, -1):
                with_sets = _join_sets(search, step, paid, in_sets)
                if with_sets == _DEAD:
                    continue
                in_runs = cards + jokers - in_sets
                for high in range(min(in_runs, 2) * may_be_high, -1, -1):
                    after = _join_runs(search, step, with_sets, in_runs - high, high)
                    if after != _DEAD:
                        search.choices[step, size] = after
                        size += 1
    search.untried[step] = size


@compiled
def _use(search: Search, step: int, state: int, cards: int, jokers: int) -> int:
    """Count so many cards and jokers against the budget, and against what is sought."""
    face = _face_at(step)
    beyond = cards - search.least[face]
    cost = beyond if search.pays_for == USED_CARDS else 0
    if search.pays_for == KEPT_POINTS:
        cost = (search.most[face] - cards) * POINTS[face]
    if cost > state >> _BUDGET & 127:
        return _DEAD
    state += (jokers << _JOKERS) - (cost << _BUDGET) + _BEYOND_LEAST * (beyond > 0)
    if (search.sought_cards * (beyond > 0) | search.sought_names * (jokers > 0)) >> face & 1:
        state &= ~_SEEKING
    if state & _SEEKING and step >= search.last_chance:
        return _DEAD
    return _DEAD if step == STEPS - 1 and _two_bits(state, _JOKERS) < search.least_jokers else state


@compiled
def _join_sets(search: Search, step: int, state: int, cards: int) -> int:
    """Each suit gives a set at most one card. So the cards make their sets if there are three for each."""
    sets, total = max(_two_bits(state, _SETS), cards), (state >> _SET_CARDS & 15) + cards
    if sets == 0:
        return state
    missing, suits_left = 3 * sets - total, 3 - (step & 3)
    if missing > sets * suits_left:
        return _DEAD
    for later in range(step + 1, step + 1 + suits_left):
        missing -= min(search.most[_face_at(later)], sets)
    if missing > search.most_jokers - _two_bits(state, _JOKERS):
        return _DEAD
    state &= ~(63 << _SETS)
    return state | sets << _SETS | total << _SET_CARDS if suits_left else state


@compiled
def _join_runs(search: Search, step: int, state: int, cards: int, high: int) -> int:
    """Add so many cards to the suit's runs, and keep `high` aces for later."""
    face, rank, start = _face_at(step), step >> 2, _RUNS + 6 * (step & 3)
    twos, threes = _two_bits(state, start), _two_bits(state, start + 2)  # With this face, that is.
    if cards < twos + threes:
        return _DEAD
    longer = threes + min(_two_bits(state, start + 4), cards - twos - threes)
    ones = cards - twos - longer
    state &= ~(63 << start)

    aces_start = _HIGH_ACES + 2 * (step & 3)
    state |= high << aces_start
    aces, jokers = _two_bits(state, aces_start), search.most_jokers - _two_bits(state, _JOKERS)
    if rank == KING:
        return state & ~(3 << aces_start) if ones == 0 and twos <= aces <= twos + longer else _DEAD
    missing = max(ones + twos - search.most[face + 1], 0)
    if rank == QUEEN:
        if ones > aces:
            return _DEAD
    else:
        missing += max(ones - search.most[face + 2], 0)
    if aces and rank + 2 < QUEEN:
        missing += max(aces - search.most[face - rank + QUEEN], 0) + max(
            aces - search.most[face - rank + KING], 0
        )
    if missing > jokers:
        return _DEAD
    longer = min(longer, search.most[face + 1] + jokers - ones - twos)  # No more of them can go on.
    return state | (ones | twos << 2 | longer << 4) << start


@compiled
def _write_answer(search: Search) -> None:
    search.cards = search.names = 0
    for step in range(STEPS):
        before, after = search.states[step], search.states[step + 1]
        search.cards |= (after & _BEYOND_LEAST != 0) << _face_at(step)
        search.names |= (_two_bits(after, _JOKERS) > _two_bits(before, _JOKERS)) << _face_at(step)
    search.jokers, search.budget = _two_bits(after, _JOKERS), after >> _BUDGET & 127


@compiled
def _slot(search: Search, state: int) -> int:
    return (state ^ state >> 29) * _HASH >> 40 & search.memory - 1


@compiled
def _remember(search: Search, state: int) -> None:
    """Most searches are small, and clearing memory takes time. So it starts small, and grows."""
    search.remembered += 1
    if search.remembered > search.memory and search.memory < _MOST_MEMORY:
        _clear(search, min(8 * search.memory, _MOST_MEMORY))
    search.failures[_slot(search, state)] = state


@compiled
def _clear(search: Search, memory: int) -> None:
    search.memory, search.remembered = memory, 0
    for slot in range(memory):
        search.failures[slot] = _DEAD
