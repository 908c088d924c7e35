"""The inputs of the `cards` encoding, from which those of `ranked` are picked.

They are computed from the observation alone, so a network cannot learn from hidden cards. Released
weights depend on every entry and its place: a change needs a new encoding.
"""

from typing import NamedTuple

import numpy as np

from rummy_env._engine.outputs import put
from rummy_env._engine.table import Row
from rummy_env._games.one_deck.arranging import Board, Plan, arrange
from rummy_env._games.one_deck.cardsets import (
    ACES,
    CARD_AT,
    Cards,
    as_cards,
    first,
    id_of,
    paired_ranks,
    points,
    run_layoffs,
    same_rank,
    set_layoffs,
)
from rummy_env._games.one_deck.outs import completers, partners, playable, still_live, ways_to_meld
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, lowest
from rummy_env._support.arrays import Flags, Floats, Numbers

SLOTS = 11  # The cards in play: the hand, with the upcard if it is on offer.

# The names of a card's inputs, in their order. The outlook is that of the hand without the card.
OUTLOOK = (
    *("left_cards", "left_points", "within_limit", "small_outs", "big_outs"),
    *("winning_outs", "ending_outs", "points_saved", "partners"),
)
CARD = (
    *OUTLOOK,
    *(f"{name}_over_best" for name in OUTLOOK),
    *("present", "points", "locked", "shown", "left_over", "in_set", "in_run", "ways_to_meld"),
    *("fits_table", "feeds", "rank_known", "suit_known", "rank_refused", "suit_refused"),
    *("open_sets", "open_runs", "opens_layoffs", "edge"),
)
CARD_INPUTS = len(CARD)
OUTLOOK_INPUTS = len(OUTLOOK)
TABLE_INPUTS = 24
SEAT_INPUTS = 4
NO_CARD = 52
ABSENT = -1

# A row holds each slot's card id, then each slot's inputs, then the context.
CONTEXT_START = SLOTS * (1 + CARD_INPUTS)


class Offsets(NamedTuple):
    """Where these slices of the observation start. The last three may be ABSENT."""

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
    best = _put_slots(out, view)
    at = _put_table(out, CONTEXT_START, observation, layout.at, layout.players, view)
    at = _put_outlook(out, at, best, view)
    at = _put_outlook(out, at, _outlook(view.hand, view) if view.offered else best, view)
    for start in layout.seat_parts:
        at = _put_seats(out, at, observation, start, layout.players)
    for index in layout.copied:
        at = put(out, at, observation[index])
    return at


@compiled
def cards_at(observation: Row, start: int) -> Cards:
    cards = 0
    for card in range(52):
        cards |= CARD_AT[card] * (observation[np.uint64(start + card)] > 0.5)
    return cards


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
def _top_points(cards: Cards, ace_high: bool) -> int:
    """The points of the dearest card."""
    if ace_high and cards & ACES:
        return 15
    ranks = same_rank(cards) & 0xFFFF
    for shift in (1, 2, 4, 8):
        ranks |= ranks >> shift  # Filling in all bits below the highest makes their count its value.
    return min(count(ranks), 10)


@compiled
def _outlook(hand: Cards, view: View) -> Outlook:
    board = view.board
    left = arrange(hand, board).left
    left_points = points(left, board.ace_high)
    small = big = winning = ending = saved = 0
    outs = playable(hand, board) & view.live
    while outs:
        card = first(outs)
        outs ^= card
        after = arrange(hand | card, board).left
        kept = points(after, board.ace_high) - _top_points(after, board.ace_high)
        small += count(after) == count(left)
        big += count(after) < count(left)
        winning += count(after) <= 1
        ending += kept <= view.limit
        saved += max(left_points - kept, 0)
    return Outlook(left, small, big, winning, ending, saved)


@compiled
def _put_outlook(out: Row, at: int, outlook: Outlook, view: View) -> int:
    left_points = points(outlook.left, view.board.ace_high)
    at = put(out, at, count(outlook.left) / 4)
    at = put(out, at, left_points / 30)
    at = put(out, at, left_points <= view.limit)
    at = put(out, at, outlook.small_outs / 4)
    at = put(out, at, outlook.big_outs / 4)
    at = put(out, at, outlook.winning_outs / 3)
    at = put(out, at, outlook.ending_outs / 4)
    at = put(out, at, outlook.points_saved / 100)
    return put(out, at, count(partners(outlook.left, view.board.ace_high) & view.live) / 10)


@compiled
def _put_slots(out: Row, view: View) -> Outlook:
    """Each card's inputs. Gives the outlook after the discard that looks best at a glance."""
    for at in range(CONTEXT_START):
        out[at] = NO_CARD if at < SLOTS else 0
    cards = view.hand | view.offered
    plan = arrange(cards, view.board)
    best, best_worth = Outlook(plan.left, 0, 0, 0, 0, 0), -1e9
    waiting, slots = cards, min(count(cards), SLOTS)
    for slot in range(slots):
        card = first(waiting)
        waiting ^= card
        out[slot] = id_of(card)
        outlook = _outlook(cards ^ card, view)
        at = _put_outlook(out, SLOTS + slot * CARD_INPUTS, outlook, view) + OUTLOOK_INPUTS
        at = _put_role(out, at, card, cards, plan, view)
        _put_danger(out, at, card, plan, view)
        worth = _worth(outlook, view.board)
        if worth > best_worth and card & view.locked == 0:
            best, best_worth = outlook, worth

    # Beside each outlook goes its difference from the best one, which is what a choice turns on.
    _put_outlook(out, CONTEXT_START, best, view)
    for slot in range(slots):
        at = SLOTS + slot * CARD_INPUTS
        for entry in range(OUTLOOK_INPUTS):
            out[at + OUTLOOK_INPUTS + entry] = 2 * (out[at + entry] - out[CONTEXT_START + entry])
    return best


@compiled
def _worth(outlook: Outlook, board: Board) -> float:
    if board.card_cost == 0:
        return outlook.points_saved / 15 - points(outlook.left, board.ace_high)
    outs = 0.05 * outlook.small_outs + 0.2 * outlook.big_outs + 0.1 * outlook.winning_outs
    return outs - count(outlook.left) - 0.005 * points(outlook.left, board.ace_high) + 9 * (outlook.left == 0)


@compiled
def _put_role(out: Row, at: int, card: Cards, cards: Cards, plan: Plan, view: View) -> int:
    ace_high = view.board.ace_high
    at = put(out, at, 1)  # An empty slot is all zeros.
    at = put(out, at, points(card, ace_high) / 10)
    at = put(out, at, card & view.locked != 0)
    at = put(out, at, card & view.shown != 0)
    at = put(out, at, card & plan.left != 0)
    at = put(out, at, card & plan.sets != 0)
    at = put(out, at, card & as_cards(plan.runs, ace_high) != 0)
    return put(out, at, ways_to_meld(card, cards | view.live, ace_high) / 4)


@compiled
def _put_danger(out: Row, at: int, card: Cards, plan: Plan, view: View) -> None:
    """What letting go of the card, to the pile or to the table, would give the others."""
    ace_high, rank = view.board.ace_high, same_rank(card)
    in_suit = partners(card, ace_high) & ~rank
    opened = rank if card & plan.sets else run_layoffs(card, ace_high) if card & ~plan.left else 0
    at = put(out, at, card & (view.board.set_fits | run_layoffs(view.board.runs, ace_high)) != 0)
    at = put(out, at, card & completers(view.known, ace_high) != 0)
    at = put(out, at, count(rank & view.known) / 2)
    at = put(out, at, count(in_suit & view.known) / 2)
    at = put(out, at, count(rank & view.discarded) + count(rank & view.passed) / 4)
    at = put(out, at, count(in_suit & view.discarded) / 2 + count(in_suit & view.passed) / 8)
    at = put(out, at, ways_to_meld(card, (view.unseen | view.known) & rank, ace_high) / 2)
    at = put(out, at, ways_to_meld(card, (view.unseen | view.known) & in_suit, ace_high) / 2)
    at = put(out, at, count(opened & view.unseen) / 2 + count(opened & view.all_known))
    put(out, at, abs((lowest(card) & 15) - 6) / 6)


@compiled
def _put_table(out: Row, at: int, observation: Row, starts: Offsets, players: int, view: View) -> int:
    board, ace_high = view.board, view.board.ace_high
    turn = observation[starts.turn] * observation[starts.max_turns] * 10_000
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
