"""Whether cards divide into melds.

A depth-first search takes the 52 faces rank by rank, and within a rank suit by suit. At each face it chooses
how many cards to use, how many jokers stand for that face, and how many of them all go into sets. The rest go
into runs, in the one way that is never worse: first the runs that are still too short, then the long ones.
All that later faces need to know fits one integer, the state.

Some aces are kept back to follow a king, in up to 81 ways. So that no search is repeated for each way, a
state that failed is remembered without its aces, and with its endings: the ways that would have succeeded.

A search that takes long starts again, after learning from the later ranks alone which states are hopeless.

The memory has a fixed size. When it is full, the failures that took the least work are forgotten, and may
have to be searched again. That costs time, and never changes an answer.
"""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.streams import fork
from rummy_env._games.manipulation.state import POINTS, Faces
from rummy_env._jit.compiling import compiled
from rummy_env._jit.shared_code import compiled_once

Search = Any  # One record of the type below: `stack_array(SEARCHES, 1)[0]`.

RANKS, STEPS = 13, 52
ACE, QUEEN, KING = 0, 11, 12
FREE, KEPT_POINTS, USED_CARDS = range(3)  # What a budget pays for.
MOST_BUDGET = 127

_MOST_CHOICES = 64  # At most 55 arise: for an ace, with two in hand and two jokers.
_FOUND, _FAILED, _GAVE_UP = range(3)
_QUICK_WORK, _NO_LIMIT = 1500, 2**62
_FIRST_MEMORY, _MOST_MEMORY = 2**7, 2**14

# A way to keep aces is a number with a digit in base 3 for each suit. A set of ways is 3 words of 27 bits.
_WORDS, _BITS = 3, 27
_DIGITS = np.array([1, 3, 9, 27])
# By suit, and by the fewest and the most aces that its kings can take: the ways that fit.
_WAYS_BETWEEN = np.zeros((4, 3, 3, _WORDS), np.int64)
for _suit, _fewest, _most in product(range(4), range(3), range(3)):
    _aces = np.arange(_WORDS * _BITS).reshape(_WORDS, _BITS) // _DIGITS[_suit] % 3
    _WAYS_BETWEEN[_suit, _fewest, _most] = ((_fewest <= _aces) & (_aces <= _most)) @ 2 ** np.arange(_BITS)

_SEARCH = [
    # The question.
    ("least", "i1", STEPS),  # So many cards of each face must be used,
    ("most", "i1", STEPS),  # and so many may be.
    ("least_jokers", "i8"),
    ("most_jokers", "i8"),
    ("ace_high", "?"),
    ("pays_for", "i8"),
    ("sought_cards", "i8"),  # It must use one of these beyond the least,
    ("sought_names", "i8"),  # or let a joker stand for one of these.
    ("last_chance", "i8"),  # The last step at which it can.
    # The answer.
    ("cards", "i8"),  # The faces used beyond the least.
    ("doubles", "i8"),  # Those of them that are used twice beyond it.
    ("names", "i8"),
    ("jokers", "i8"),
    # The way there, by step.
    ("states", "i8", STEPS + 1),
    ("choices", "i8", (STEPS, _MOST_CHOICES)),
    ("untried", "i8", STEPS),
    ("endings", "i4", (STEPS, _WORDS)),
    ("work_before", "i8", STEPS),
    ("work", "i8"),  # How many states have been entered.
    # The memory.
    ("hopeless", "i8", RANKS),  # By rank, the kinds of state that must fail there.
    ("memory", "i8"),  # How many slots are in use.
    ("remembered", "i8"),
    ("failed_states", "i8", _MOST_MEMORY),
    ("failed_endings", "i4", (_MOST_MEMORY, _WORDS)),
    ("failed_work", "f4", _MOST_MEMORY),
]
SEARCHES = np.zeros(0, np.dtype(_SEARCH, align=True))

# Where the parts of a state start. Unless it says otherwise, each has two bits: a third run side by side
# in one suit would take three jokers.
_RUNS = 0  # For each suit, how many open runs have one card, two cards, and more.
_SETS = 24  # The sets of this rank: the most cards that any suit gave to them.
_SET_CARDS = 26  # Four bits.
_JOKERS = 30
_STEP = 32  # Six bits.
_BUDGET = 38  # Seven bits.
_SEEKING = 1 << 45  # Nothing that is sought has been found yet.
_WAY = 46  # Seven bits. The memory leaves out these, and the next.
_BEYOND_LEAST = 53  # How many such cards the last step used.
_REMEMBERED = (1 << _WAY) - 1
_OPEN_RUNS = 0b110000_110000_110000_110000 << _RUNS  # Three long ones in each suit: no start is better.
_ANY_WAY = 127
_DEAD = -1


@compiled
def forget(search: Search) -> None:
    """Failures stay true while a question only gets harder. Call this when it changes in any other way."""
    search.work = 0
    _clear(search, _FIRST_MEMORY)


@compiled_once(SEARCHES.dtype, np.int64, np.int64, np.int64)
def find(search: Search, sought_cards: Faces, sought_names: Faces, budget: int) -> bool:
    """Whether there is a division. If anything is sought, it must have one of those things."""
    search.sought_cards, search.sought_names = sought_cards, sought_names
    sought = sought_cards | sought_names
    search.last_chance = STEPS - 1
    while sought and not sought >> _face_at(search.last_chance) & 1:
        search.last_chance -= 1

    for rank in range(RANKS):
        search.hopeless[rank] = 0
    start = budget << _BUDGET | _SEEKING * (sought != 0)
    outcome = _search_from(search, start, search.work + _QUICK_WORK)
    if outcome == _GAVE_UP:
        _mark_the_hopeless(search, start)
        outcome = _search_from(search, start, _NO_LIMIT)
    if outcome == _FOUND:
        _write_answer(search)
    return outcome == _FOUND


@compiled
def _mark_the_hopeless(search: Search, start: int) -> None:
    """From the kings down, find the kinds of state with which the later ranks fail even from the best start.

    Without this, an obstacle among the high cards is met again after every arrangement of the low ones.
    """
    for rank in range(KING, ACE, -1):
        best = _OPEN_RUNS | 4 * rank << _STEP | (start >> _BUDGET & 127) << _BUDGET | _ANY_WAY << _WAY
        for seeking in range(1 + (start & _SEEKING != 0)):
            for jokers in range(search.most_jokers + 1):
                state = best | jokers << _JOKERS | seeking * _SEEKING
                if _search_from(search, state, _NO_LIMIT) == _FAILED:
                    search.hopeless[rank] |= _kind_of(state)


@compiled
def _kind_of(state: int) -> int:
    """A bit for the jokers that it has used, and whether it still seeks."""
    return 1 << _two_bits(state, _JOKERS) + 4 * (state & _SEEKING != 0)


@compiled_once(SEARCHES.dtype, np.int64, np.int64)
def _search_from(search: Search, state: int, work_limit: int) -> int:
    first = state >> _STEP & 63
    step = first - 1
    while search.work < work_limit:
        search.states[step + 1] = state
        if step == STEPS - 1:
            if _ends_well(search, state):
                return _FOUND
        elif step < first or not _has_failed(search, step + 1, state):
            step += 1
            _enter(search, step, state)
        while search.untried[step] == 0:
            if step == first:
                return _FAILED
            _leave(search, step)
            step -= 1
        search.untried[step] -= 1
        state = search.choices[step, search.untried[step]]
    return _GAVE_UP


@compiled
def _face_at(step: int) -> int:
    return 13 * (step & 3) + (step >> 2)


@compiled
def _two_bits(state: int, start: int) -> int:
    return state >> start & 3


@compiled
def _enter(search: Search, step: int, state: int) -> None:
    """List the states that can follow. The last is tried first: no joker, no idle card, most in sets."""
    state = (state & ~(3 << _BEYOND_LEAST)) + (1 << _STEP)
    face, size = _face_at(step), 0
    may_be_high = search.ace_high and step >> 2 == ACE
    is_wanted = search.pays_for == KEPT_POINTS or search.sought_cards >> face & 1 != 0
    for jokers in range(search.most_jokers - _two_bits(state, _JOKERS), -1, -1):
        for change in range(search.most[face] - search.least[face] + 1):
            cards = search.least[face] + change if is_wanted else search.most[face] - change
            paid = _use(search, step, state, cards, jokers)
            if paid == _DEAD:
                continue
            for in_sets in range(min(cards + jokers, 3) + 1):
                with_sets = _join_sets(search, step, paid, in_sets)
                if with_sets == _DEAD:
                    continue
                in_runs = cards + jokers - in_sets
                for high in range(min(in_runs, 2) * may_be_high, -1, -1):
                    after = _join_runs(search, step, with_sets, in_runs - high, high)
                    if after != _DEAD:
                        search.choices[step, size] = after
                        size += 1
    search.untried[step], search.work_before[step] = size, search.work
    search.work += 1
    for word in range(_WORDS):
        search.endings[step, word] = 0


@compiled
def _use(search: Search, step: int, state: int, cards: int, jokers: int) -> int:
    """Count so many cards and jokers against the budget, and against what is sought."""
    face = _face_at(step)
    beyond = cards - search.least[face]
    budget, cost = state >> _BUDGET & 127, beyond if search.pays_for == USED_CARDS else 0
    if search.pays_for == KEPT_POINTS:
        cost = (search.most[face] - cards) * POINTS[face]
        if cost <= budget < cost + POINTS[face]:
            cost = budget  # The rest could pay for no later card, and would only make equal states differ.
    if cost > budget:
        return _DEAD
    state += (jokers << _JOKERS) - (cost << _BUDGET) + (beyond << _BEYOND_LEAST)
    if (search.sought_cards * (beyond > 0) | search.sought_names * (jokers > 0)) >> face & 1:
        state &= ~_SEEKING
    can_still_find = search.sought_cards != 0 or _two_bits(state, _JOKERS) < search.most_jokers
    if state & _SEEKING and not (can_still_find and step < search.last_chance):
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
        start = _RUNS + 6 * (later & 3)
        for_short_runs = _two_bits(state, start) + _two_bits(state, start + 2)
        missing -= min(search.most[_face_at(later)] - for_short_runs, sets)
    if missing > search.most_jokers - _two_bits(state, _JOKERS):
        return _DEAD
    state &= ~(63 << _SETS)
    return state | sets << _SETS | total << _SET_CARDS if suits_left else state


@compiled
def _join_runs(search: Search, step: int, state: int, cards: int, high: int) -> int:
    """Add so many cards to the suit's runs, and keep `high` aces back."""
    face, rank, start = _face_at(step), step >> 2, _RUNS + 6 * (step & 3)
    twos, threes = _two_bits(state, start), _two_bits(state, start + 2)  # With this face, that is.
    if cards < twos + threes:
        return _DEAD
    longer = threes + min(_two_bits(state, start + 4), cards - twos - threes)
    ones = cards - twos - longer

    jokers_used = _two_bits(state, _JOKERS)
    aces = min(search.most[face - rank] + jokers_used, 2) * search.ace_high  # The most that can be waiting.
    missing = 0  # Cards that the short runs and the high aces need, and that only jokers can be.
    if rank < KING:
        missing += max(ones + twos - search.most[face + 1], 0)
    if rank < QUEEN:
        missing += max(ones - search.most[face + 2], 0)
    elif (rank == KING and (ones or twos > aces)) or ones > aces:
        return _DEAD
    if high:
        missing += max(high - search.most[face + QUEEN], 0) + max(high - search.most[face + KING], 0)
    if missing > search.most_jokers - jokers_used:
        return _DEAD

    room = aces if rank == KING else search.most[face + 1] + search.most_jokers - jokers_used
    runs = ones | twos << 2 | min(longer, room - ones - twos) << 4  # No more long ones can go on.
    return (state & ~(63 << start) | runs << start) + (high * _DIGITS[step & 3] << _WAY)


@compiled
def _has_way(ways: NDArray[np.int32], state: int) -> bool:
    way = state >> _WAY & 127
    if way == _ANY_WAY:
        return ways[0] | ways[1] | ways[2] != 0
    return ways[way // _BITS] >> way % _BITS & 1 != 0


@compiled
def _ends_well(search: Search, state: int) -> bool:
    """After the kings: whether the aces that were kept complete every short run, and each has a run."""
    for word in range(_WORDS):
        ways = -1
        for suit in range(4):
            twos = _two_bits(state, _RUNS + 6 * suit + 2)
            ways &= _WAYS_BETWEEN[suit, twos, twos + _two_bits(state, _RUNS + 6 * suit + 4), word]
        search.endings[STEPS - 1, word] |= ways
    return _has_way(search.endings[STEPS - 1], state)


@compiled
def _write_answer(search: Search) -> None:
    search.cards = search.doubles = search.names = 0
    for step in range(STEPS):
        before, after = search.states[step], search.states[step + 1]
        search.cards |= (_two_bits(after, _BEYOND_LEAST) > 0) << _face_at(step)
        search.doubles |= (_two_bits(after, _BEYOND_LEAST) > 1) << _face_at(step)
        search.names |= (_two_bits(after, _JOKERS) > _two_bits(before, _JOKERS)) << _face_at(step)
    search.jokers = _two_bits(after, _JOKERS)


@compiled
def _is_remembered(step: int) -> bool:
    """Every other step is enough. Among the aces, the way to keep them is not settled yet."""
    return step >= 4 and step & 1 == 0


@compiled
def _first_slot(search: Search, state: int) -> int:
    """A state has two slots side by side: one for the failure that took more work, and one for the latest."""
    return fork(state, 0) & (search.memory - 2)


@compiled
def _has_failed(search: Search, step: int, state: int) -> bool:
    """If it has, its endings count for the step before."""
    if not _is_remembered(step):
        return False
    if step & 3 == 0 and search.hopeless[step >> 2] & _kind_of(state):
        return True
    slot = _first_slot(search, state & _REMEMBERED)
    slot += search.failed_states[slot] != state & _REMEMBERED
    if search.failed_states[slot] != state & _REMEMBERED:
        return False
    if _has_way(search.failed_endings[slot], state):
        search.failed_states[slot] = _DEAD  # It may succeed now. If not, it will be remembered afresh.
        return False
    for word in range(_WORDS):
        search.endings[step - 1, word] |= search.failed_endings[slot, word]
    return True


@compiled
def _leave(search: Search, step: int) -> None:
    """Every choice at this step has failed."""
    for word in range(_WORDS):
        search.endings[step - 1, word] |= search.endings[step, word]
    if not _is_remembered(step):
        return
    search.remembered += 1
    if search.remembered > search.memory and search.memory < _MOST_MEMORY:
        _clear(search, min(8 * search.memory, _MOST_MEMORY))  # It starts small, since clearing takes time.
    state, work = search.states[step] & _REMEMBERED, search.work - search.work_before[step]
    slot = _first_slot(search, state)
    slot += search.failed_states[slot] != _DEAD and search.failed_work[slot] > work
    search.failed_states[slot], search.failed_work[slot] = state, work
    for word in range(_WORDS):
        search.failed_endings[slot, word] = search.endings[step, word]


@compiled
def _clear(search: Search, memory: int) -> None:
    search.memory, search.remembered = memory, 0
    for slot in range(memory):
        search.failed_states[slot] = _DEAD
