"""Quick guesses at which cards are stuck, and the cheapest ways to keep a rival's cards so.

Here a card is stuck if it makes no meld with the hand and the table, even if two melds could share a card.
That takes a few bit operations, where the solver takes microseconds. A card that is stuck here is truly
stuck, but the solver may find more. A lock is a set of one's own cards that are held back to keep some stuck.
"""

import numpy as np

from rummy_env._engine.table import Table
from rummy_env._games.manipulation.state import JOKER, KNOCK_LIMIT, POINTS, UNNAMED, Faces, unnamed_jokers
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, stack_array
from rummy_env._support.arrays import Numbers

ACES = sum(1 << 13 * suit for suit in range(4))  # Times some bits of one suit: those ranks in every suit.
WILD = 1 << JOKER  # In a hand: it holds a joker, or can release one.
NATURAL = WILD - 1
LOCKS = 4

_ONE_SUIT = (1 << 13) - 1
_STARTS_OF_RUNS = ACES * (_ONE_SUIT >> 2)
_POINT_BITS = np.array(
    [sum(int(POINTS[face] >> bit & 1) << face for face in range(JOKER)) for bit in range(4)]
)
_DEAREST_FIRST = np.array(sorted(range(JOKER), key=lambda face: -(face % 13)))
_COST_OF_A_FINISH = 20  # A rival who cannot finish must hold a lock too, which costs about this much.


@compiled
def points_of(cards: Faces) -> int:
    """Each face counts once, and the joker not at all."""
    points = 0
    for bit in range(len(_POINT_BITS)):
        points += count(cards & _POINT_BITS[bit]) << bit
    return points


@compiled
def in_melds(cards: Faces, ace_high: bool) -> Faces:
    """The cards that make a meld with two of the others."""
    low_ends = cards & cards >> 1 & cards >> 2 & _STARTS_OF_RUNS
    high_aces = cards & cards >> 11 & cards >> 12 & ACES * ace_high
    runs = low_ends | low_ends << 1 | low_ends << 2 | high_aces | high_aces << 11 | high_aces << 12
    clubs, diamonds, hearts, spades = cards, cards >> 13, cards >> 26, cards >> 39
    ranks_of_sets = (clubs & diamonds & (hearts | spades) | hearts & spades & (clubs | diamonds)) & _ONE_SUIT
    return runs | cards & ranks_of_sets * ACES


@compiled
def stuck_points(hand: Faces, laid: Faces, ace_high: bool) -> int:
    """What a hand must keep beside these cards on the table. A joker is the card that saves the most."""
    cards = (hand | laid) & NATURAL
    stuck = hand & ~in_melds(cards, ace_high)
    least, names = points_of(stuck), NATURAL & ~cards if hand & WILD else 0
    while names and least:
        least = min(least, points_of(stuck & ~in_melds(cards | names & -names, ace_high)))
        names &= names - 1
    return least


@compiled
def joker_names(table: Table) -> Faces:
    names = 0
    for joker in range(table.on_table[JOKER]):
        if table.names[joker] != UNNAMED:
            names |= 1 << table.names[joker]
    return names


@compiled
def faces_laid(table: Table) -> Faces:
    """The cards on the table, with each joker as the card of its name."""
    laid = joker_names(table)
    for face in range(JOKER):
        laid |= (table.on_table[face] > 0) << face
    return laid


@compiled
def with_released(table: Table, hand: Faces) -> Faces:
    """The hand, marked as WILD if it or the table has the real card of a joker's name."""
    for joker in range(table.on_table[JOKER]):
        name = table.names[joker]
        if name != UNNAMED and (table.on_table[name] or hand >> name & 1):
            hand |= WILD
    return hand


@compiled
def without_stuck(table: Table, hand: Faces) -> Faces:
    """The solver is quicker without the cards that are surely stuck. With a joker to hand, none is sure."""
    if with_released(table, hand) & WILD or unnamed_jokers(table):
        return hand
    return hand & in_melds(hand | faces_laid(table), table.ace_high)


@compiled
def worth(table: Table, kept: int, rival_keeps: int) -> int:
    """About what a turn nets, from the points that it keeps and the fewest that the rival can keep then."""
    finish = _COST_OF_A_FINISH * (rival_keeps <= KNOCK_LIMIT) + table.going_out_bonus * (rival_keeps == 0)
    return rival_keeps - kept - finish


@compiled
def find_locks(table: Table, hand: Faces, rival: Faces, sheds: Numbers) -> int:
    """Write what the hand can shed under each of its best LOCKS, or 0. Gives the worth of the best.

    It tries a lock for each stuck card of the rival's and for each pair of them, and no lock at all.
    """
    hand, laid, worths = hand & NATURAL, faces_laid(table), stack_array(sheds, LOCKS)
    for place in range(LOCKS):
        sheds[place], worths[place] = 0, -1000
    free = hand & ~joker_names(table)  # A joker that is released must be named again, perhaps for the rival.
    free &= in_melds(free | laid, table.ace_high)
    _rank(free, _worth_of(table, hand, rival, laid, free), sheds, worths)
    firsts = rival & NATURAL & ~in_melds(rival & NATURAL | laid, table.ace_high)
    while firsts:
        seconds = firsts
        while seconds:
            shed = _shed_around(firsts & -firsts | seconds & -seconds, free, rival, laid, table.ace_high)
            _rank(shed, _worth_of(table, hand, rival, laid, shed), sheds, worths)
            seconds &= seconds - 1
        firsts &= firsts - 1
    return max(worths[0], _worth_of(table, hand, rival, laid, 0))


@compiled
def _shed_around(targets: Faces, free: Faces, rival: Faces, laid: Faces, ace_high: bool) -> Faces:
    """Let go of one card after another, the dearest first, unless the targets would not stay stuck."""
    rival &= NATURAL
    let_go = shed = 0
    for face in _DEAREST_FIRST:
        if free >> face & 1:
            more = let_go | 1 << face
            melded = more & in_melds(more | laid, ace_high)
            if not targets & in_melds(rival | laid | melded, ace_high):
                let_go, shed = more, melded
    return shed


@compiled
def _worth_of(table: Table, hand: Faces, rival: Faces, laid: Faces, shed: Faces) -> int:
    return worth(table, points_of(hand & ~shed), stuck_points(rival, laid | shed, table.ace_high))


@compiled
def _rank(shed: Faces, its_worth: int, sheds: Numbers, worths: Numbers) -> None:
    """Put it in its place among the best, unless it is there already."""
    for place in range(LOCKS):
        if shed == sheds[place] or not shed:
            return
        if its_worth > worths[place]:
            for later in range(LOCKS - 1, place, -1):
                sheds[later], worths[later] = sheds[later - 1], worths[later - 1]
            sheds[place], worths[place] = shed, its_worth
            return
