"""The inputs of the `cards` encoding, from which those of `ranked` are picked.

They are computed from the observation alone, so a network cannot learn from hidden cards. Released
weights depend on every entry and its place: a change needs a new encoding.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.outputs import put
from rummy_env._engine.table import Row, Tables
from rummy_env._games.one_deck.arranging import Board, Plan, arrange, linked_to
from rummy_env._games.one_deck.cardsets import (
    ALL,
    Cards,
    as_cards,
    first,
    id_of,
    paired_ranks,
    points,
    run_layoffs,
    same_rank,
    set_layoffs,
    top_points,
)
from rummy_env._games.one_deck.observation import cards_at
from rummy_env._games.one_deck.outs import (
    completers,
    partners,
    playable,
    still_live,
    ways_to_meld,
    ways_to_run,
    ways_to_set,
)
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, lowest, stack_array
from rummy_env._support.arrays import Flags, Floats, Numbers

SLOTS = 11  # The cards in play: the hand, with the upcard if it is on offer.

# A card's inputs in their order. Each is a whole number, divided by the scale that stands beside its name.
# The outlook is that of the hand without the card.
OUTLOOK = {
    **{"left_cards": 4, "left_points": 30, "within_limit": 1, "small_outs": 4, "big_outs": 4},
    **{"winning_outs": 3, "ending_outs": 4, "points_saved": 100, "partners": 10},
}
CARD = {
    **OUTLOOK,
    **{f"{name}_over_best": 1 for name in OUTLOOK},
    **{"present": 1, "points": 10, "locked": 1, "shown": 1, "left_over": 1, "in_set": 1, "in_run": 1},
    **{"ways_to_meld": 4, "fits_table": 1, "feeds": 1, "rank_known": 2, "suit_known": 2, "rank_refused": 4},
    **{"suit_refused": 8, "open_sets": 2, "open_runs": 2, "opens_layoffs": 2, "edge": 6},
}
CARD_INPUTS = len(CARD)
OUTLOOK_INPUTS = len(OUTLOOK)
TABLE_INPUTS = 24
SEAT_INPUTS = 4
NO_CARD = 52
ABSENT = -1

# A row holds each slot's card id, then each slot's inputs, then the context.
CONTEXT_START = SLOTS * (1 + CARD_INPUTS)

# The whole numbers of each slot, and then those of the two outlooks in the context.
_SCALES = np.array([*CARD.values()] * SLOTS + [*OUTLOOK.values()] * 2, np.float32)
_BEST, _ALL_COUNTS = SLOTS * CARD_INPUTS, len(_SCALES)
_COUNTS = np.zeros(0, np.int32)
Counts = NDArray[np.int32]

# For an out, at its bit: what the cards in play leave over with it, and the cards that are linked to it.
_OUTS_TRIED = np.zeros(0, [("left", "i8"), ("linked", "i8")])


class Offsets(NamedTuple):
    """Where these slices of the observation start. One that a game lacks is ABSENT."""

    hand: int
    hand_shown: int
    upcard: int
    locked: int
    table_sets: int
    table_runs: int
    unseen: int
    opponents_known: int
    opponents_discarded: int
    opponents_passed: int
    turn: int
    max_turns: int
    recycled_unseen: int
    ace_high: int
    knock_limit: int
    phase: int = ABSENT
    has_melded: int = ABSENT
    must_discard: int = ABSENT
    one_meld_per_turn: int = ABSENT
    meld_before_layoff: int = ABSENT


def offsets_of(slices: dict[str, slice]) -> Offsets:
    return Offsets(*(slices[name].start if name in slices else ABSENT for name in Offsets._fields))


class Layout(NamedTuple):
    """How to read one game's plain observation, at one table size."""

    at: Offsets
    players: int
    card_cost: int
    seat_parts: Numbers  # The starts of the slices that have an entry for each seat.
    copied: Numbers  # Entries that are taken as they are.


class View(NamedTuple):
    """An observation as card sets. `known`, `discarded` and `passed` are the next player's."""

    hand: Cards
    shown: Cards
    offered: Cards
    locked: Cards
    table: Cards
    unseen: Cards
    live: Cards
    known: Cards
    discarded: Cards
    passed: Cards
    all_known: Cards
    board: Board
    limit: int  # The most points that may be left over to end the hand.


class Outlook(NamedTuple):
    """How a hand stands between turns."""

    left: Cards
    small_outs: int
    big_outs: int
    winning_outs: int
    ending_outs: int  # They bring the hand within the limit.
    points_saved: int  # Added up over all outs.


def encode(observations: Floats, can_take: Flags, layout: Layout, out: Floats) -> None:
    for row in range(len(observations)):
        encode_row(observations[row], can_take[row], layout, out[row])


@compiled
def encode_row(observation: Row, can_take: bool, layout: Layout, out: Row) -> int:
    """`can_take` is whether the observer may take the upcard now. Gives the number of entries written."""
    view = _read(observation, can_take, layout.at, layout.players, layout.card_cost)
    counts = stack_array(_COUNTS, _ALL_COUNTS)
    slots = _count_slots(counts, out, view)
    _put_scaled(out[SLOTS:CONTEXT_START], counts, _SCALES)
    at = _put_table(out, CONTEXT_START, observation, layout.at, layout.players, view)
    _put_scaled(out[at : at + 2 * OUTLOOK_INPUTS], counts[_BEST:], _SCALES[_BEST:])
    # Beside each outlook goes its difference from the best one, which is what a choice turns on.
    best = stack_array(out, OUTLOOK_INPUTS)
    _put_scaled(best, counts[_BEST:], _SCALES[_BEST:])
    for slot in range(slots):
        inputs = out[SLOTS + slot * CARD_INPUTS :]
        for entry in range(OUTLOOK_INPUTS):
            inputs[OUTLOOK_INPUTS + entry] = 2 * (inputs[entry] - best[entry])
    at += 2 * OUTLOOK_INPUTS
    for start in layout.seat_parts:
        at = _put_seats(out, at, observation, start, layout.players)
    for index in layout.copied:
        at = put(out, at, observation[index])
    return at


@compiled
def _read(observation: Row, can_take: bool, at: Offsets, players: int, card_cost: int) -> View:
    sets, runs = cards_at(observation, at.table_sets), cards_at(observation, at.table_runs)
    ace_high = at.ace_high != ABSENT and observation[at.ace_high] > 0.5
    offered = first(cards_at(observation, at.upcard)) if can_take else 0
    unseen = cards_at(observation, at.unseen)
    all_known = 0
    for opponent in range(players - 1):
        all_known |= cards_at(observation, at.opponents_known + 52 * opponent)
    return View(
        cards_at(observation, at.hand),
        cards_at(observation, at.hand_shown),
        offered,
        cards_at(observation, at.locked) | offered,
        sets | runs,
        unseen,
        still_live(unseen, 0 if at.recycled_unseen == ABSENT else cards_at(observation, at.recycled_unseen)),
        cards_at(observation, at.opponents_known),
        cards_at(observation, at.opponents_discarded),
        cards_at(observation, at.opponents_passed),
        all_known,
        Board(runs, set_layoffs(sets) & ~runs, ace_high, True, card_cost),
        0 if at.knock_limit == ABSENT else int(10 * observation[at.knock_limit] + 0.5),
    )


@compiled
def _outlook(cards: Cards, discard: Cards, all_left: Cards, outs_tried: Tables, view: View) -> Outlook:
    """Of `cards` without `discard`. The best arrangement of all of them leaves `all_left`.

    Most arrangements need no search. Without a card that was left over, the other cards stay as they were.
    So do those that are not linked to it.
    """
    board, hand = view.board, cards ^ discard
    left = all_left ^ discard if all_left & discard else arrange(hand, board).left
    left_points = points(left, board.ace_high)
    small = big = winning = ending = saved = 0
    outs = playable(hand, board) & view.live & ~discard
    while outs:
        card, tried = first(outs), outs_tried[np.uint64(lowest(outs))]
        outs ^= card
        after = tried.left & tried.linked & ~discard | left & ~tried.linked
        if discard & tried.linked & ~tried.left:
            after = arrange(hand | card, board).left
        kept = points(after, board.ace_high) - top_points(after, board.ace_high)
        small += count(after) == count(left)
        big += count(after) < count(left)
        winning += count(after) <= 1
        ending += kept <= view.limit
        saved += max(left_points - kept, 0)
    return Outlook(left, small, big, winning, ending, saved)


@compiled
def _put_scaled(out: Row, counts: Counts, scales: Row) -> None:
    """All in one loop, which vector instructions can do."""
    for at in range(len(out)):
        out[at] = np.float32(counts[at]) / scales[at]


@compiled
def _put_outlook(out: Counts, at: int, outlook: Outlook, view: View) -> int:
    left_points = points(outlook.left, view.board.ace_high)
    at = put(out, at, count(outlook.left))
    at = put(out, at, left_points)
    at = put(out, at, left_points <= view.limit)
    at = put(out, at, outlook.small_outs)
    at = put(out, at, outlook.big_outs)
    at = put(out, at, outlook.winning_outs)
    at = put(out, at, outlook.ending_outs)
    at = put(out, at, outlook.points_saved)
    return put(out, at, count(partners(outlook.left, view.board.ace_high) & view.live))


@compiled
def _count_slots(counts: Counts, card_ids: Row, view: View) -> int:
    """Write each slot's card and whole numbers, and give how many slots hold a card.

    The context's outlooks are those after the discard that looks best at a glance, and without the upcard.
    """
    for at in range(_BEST):
        counts[at] = 0  # An empty slot is all zeros.
    for slot in range(SLOTS):
        card_ids[slot] = NO_CARD
    outs_tried = stack_array(_OUTS_TRIED, 64)
    cards = view.hand | view.offered
    plan = arrange(cards, view.board)
    outs = playable(cards, view.board) & view.live
    while outs:
        card, tried = first(outs), outs_tried[lowest(outs)]
        outs ^= card
        tried.left = arrange(cards | card, view.board).left
        tried.linked = ALL if plan.left == cards else linked_to(card, cards | card, view.board)

    best = without_upcard = Outlook(plan.left, 0, 0, 0, 0, 0)
    waiting, slots, best_worth = cards, min(count(cards), SLOTS), -1e9
    for slot in range(slots):
        card = first(waiting)
        waiting ^= card
        put(card_ids, slot, id_of(card))
        outlook = _outlook(cards, card, plan.left, outs_tried, view)
        at = _put_outlook(counts, slot * CARD_INPUTS, outlook, view) + OUTLOOK_INPUTS
        at = _put_role(counts, at, card, cards, plan, view)
        _put_danger(counts, at, card, plan, view)
        if card == view.offered:
            without_upcard = outlook
        worth = _worth(outlook, view.board)
        if worth > best_worth and card & view.locked == 0:
            best, best_worth = outlook, worth
    at = _put_outlook(counts, _BEST, best, view)
    _put_outlook(counts, at, without_upcard if view.offered else best, view)
    return slots


@compiled
def _worth(outlook: Outlook, board: Board) -> float:
    if board.card_cost == 0:
        return outlook.points_saved / 15 - points(outlook.left, board.ace_high)
    outs = 0.05 * outlook.small_outs + 0.2 * outlook.big_outs + 0.1 * outlook.winning_outs
    return outs - count(outlook.left) - 0.005 * points(outlook.left, board.ace_high) + 9 * (outlook.left == 0)


@compiled
def _put_role(out: Counts, at: int, card: Cards, cards: Cards, plan: Plan, view: View) -> int:
    ace_high = view.board.ace_high
    at = put(out, at, 1)
    at = put(out, at, points(card, ace_high))
    at = put(out, at, card & view.locked != 0)
    at = put(out, at, card & view.shown != 0)
    at = put(out, at, card & plan.left != 0)
    at = put(out, at, card & plan.sets != 0)
    at = put(out, at, card & as_cards(plan.runs, ace_high) != 0)
    return put(out, at, ways_to_meld(card, cards | view.live, ace_high))


@compiled
def _put_danger(out: Counts, at: int, card: Cards, plan: Plan, view: View) -> None:
    """What letting go of the card, to the pile or to the table, would give the others."""
    ace_high, rank = view.board.ace_high, same_rank(card)
    in_suit = partners(card, ace_high) & ~rank
    opened = rank if card & plan.sets else run_layoffs(card, ace_high) if card & ~plan.left else 0
    at = put(out, at, card & (view.board.set_fits | run_layoffs(view.board.runs, ace_high)) != 0)
    at = put(out, at, card & completers(view.known, ace_high) != 0)
    at = put(out, at, count(rank & view.known))
    at = put(out, at, count(in_suit & view.known))
    at = put(out, at, 4 * count(rank & view.discarded) + count(rank & view.passed))
    at = put(out, at, 4 * count(in_suit & view.discarded) + count(in_suit & view.passed))
    at = put(out, at, ways_to_set(card, view.unseen | view.known))
    at = put(out, at, ways_to_run(card, view.unseen | view.known, ace_high))
    at = put(out, at, count(opened & view.unseen) + 2 * count(opened & view.all_known))
    put(out, at, abs((lowest(card) & 15) - 6))


@compiled
def _put_table(out: Row, at: int, observation: Row, starts: Offsets, players: int, view: View) -> int:
    board, ace_high = view.board, view.board.ace_high
    turn: Any = np.float32(observation[starts.turn]) * np.float32(observation[starts.max_turns]) * 10_000
    fits = (board.set_fits | run_layoffs(board.runs, ace_high)) & ~view.table
    for size in range(2, 7):
        at = put(out, at, players == size)
    at = put(out, at, min(turn / players, 40) / 10)
    at = put(out, at, min(turn / players, 10) / 5)
    at = put(out, at, view.live != view.unseen)
    at = put(out, at, count(view.live) / 20)
    at = put(out, at, points(view.unseen, ace_high) / max(count(view.unseen), 1) - 6.5)
    at = put(out, at, count(view.table) / 10)
    at = put(out, at, count(fits & view.live) / 3)
    at = put(out, at, count(view.hand) / 5)
    at = put(out, at, points(view.hand, ace_high) / 50)
    at = put(out, at, count(view.shown) / 2)
    at = put(out, at, count(view.known) / 2)
    at = put(out, at, count(view.all_known) / 3)
    at = put(out, at, count(arrange(view.known, board).left) / 2)
    at = put(out, at, points(view.known, ace_high) / 20)
    at = put(out, at, points(view.discarded, ace_high) / max(count(view.discarded), 1) / 5)
    at = put(out, at, count(view.discarded & paired_ranks(view.discarded)) / 4)
    at = put(out, at, view.offered & playable(view.hand, board) != 0)
    at = put(out, at, points(view.offered, ace_high) / 10)
    return put(out, at, ways_to_meld(view.offered, view.hand | view.live, ace_high) / 4)


@compiled
def _put_seats(out: Row, at: int, observation: Row, start: int, players: int) -> int:
    """One's own entry, the next player's, and the least and the most of the opponents'."""
    least = most = observation[start + 1]
    for seat in range(2, players):
        least, most = min(least, observation[start + seat]), max(most, observation[start + seat])
    at = put(out, at, observation[start])
    at = put(out, at, observation[start + 1])
    return put(out, put(out, at, least), most)
