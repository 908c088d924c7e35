"""The best way to arrange a hand into melds and lay-offs, found exactly."""

from typing import NamedTuple

from rummy_env._games.one_deck.cardsets import (
    ACES,
    LANE,
    Cards,
    as_cards,
    first,
    points,
    run_starts,
    same_rank,
    set_ranks,
    with_high_aces,
)
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count

FEWEST_POINTS = 0
FEWEST_CARDS = 1000  # More than any hand's points, which then only break ties.


class Board(NamedTuple):
    """What a hand can be played to, and what a good arrangement is."""

    runs: Cards  # The runs on the table.
    set_fits: Cards  # The cards that complete a set on the table.
    ace_high: bool
    may_meld: bool
    card_cost: int  # What a left-over card costs beside its points.


class Plan(NamedTuple):
    """An arrangement. The cards that are in none of the three are laid off."""

    left: Cards
    sets: Cards
    runs: Cards  # As places: an ace that follows the king is at bit 13.


@compiled
def cost(left: Cards, board: Board) -> int:
    return board.card_cost * count(left) + points(left, board.ace_high)


@compiled
def arrange(hand: Cards, board: Board) -> Plan:
    """The cheapest arrangement.

    Once the sets are chosen, the rest is forced: every card that can go into a run should. So only
    the ranks with a card that a run also wants need a search, and there are seldom any.
    """
    places = with_high_aces(hand, board.ace_high)
    runs = _in_runs(places) if board.may_meld else 0
    wanted = as_cards(runs | _laid_on_runs(places, board.runs), board.ace_high)
    sets = hand & set_ranks(hand) * ACES if board.may_meld else 0
    if sets & wanted == 0 and places == hand:  # No card has a choice.
        return Plan(hand & ~(sets | wanted | board.set_fits), sets, runs)

    safe, disputed = sets & ~same_rank(sets & wanted), same_rank(sets & wanted) & LANE
    choices, ranks = 1, disputed
    while ranks:
        choices *= _ways(hand & first(ranks) * ACES)
        ranks ^= first(ranks)
    best = _plan(hand, safe, board)
    for choice in range(1, choices):
        plan = _plan(hand, safe | _chosen_sets(hand, disputed, choice), board)
        if cost(plan.left, board) < cost(best.left, board):
            best = plan
    return best


@compiled
def linked_to(card: Cards, hand: Cards, board: Board) -> Cards:
    """The cards of the hand that a chain of possible melds and lay-offs joins to this one.

    They are arranged in the same way whatever the other cards are, and the others whatever these are.
    """
    places = with_high_aces(hand, board.ace_high)
    in_runs, in_sets = _in_runs(places) | _laid_on_runs(places, board.runs), hand & set_ranks(hand) * ACES
    linked, before = card, 0
    while linked != before:
        before, ends = linked, with_high_aces(linked, board.ace_high) & in_runs
        linked |= as_cards((ends << 1 | ends >> 1) & in_runs, board.ace_high) | same_rank(linked) & in_sets
    return linked


@compiled
def _ways(cards: Cards) -> int:
    """No set, or all of the rank; of four cards, also any three."""
    return 2 if count(cards) == 3 else 6


@compiled
def _chosen_sets(hand: Cards, ranks: int, choice: int) -> Cards:
    """Read `choice` as a number with one digit for each rank."""
    sets = 0
    while ranks:
        rank = first(ranks)
        ranks ^= rank
        cards = hand & rank * ACES
        choice, way = (
            divmod(choice, 2) if _ways(cards) == 2 else divmod(choice, 6)
        )  # Constants divide faster.
        if way:
            sets |= cards if way == 1 else cards ^ rank << 16 * (way - 2)
    return sets


@compiled
def _plan(hand: Cards, sets: Cards, board: Board) -> Plan:
    """The best plan with these sets. Suits are independent, so each ace picks its end by itself."""
    places = hand ^ sets
    aces = places & ACES if board.ace_high else 0
    while aces:
        ace = first(aces)
        aces ^= ace
        raised = places ^ ace | ace << 13
        if cost(_left_over(raised, board), board) < cost(_left_over(places, board), board):
            places = raised
    return Plan(_left_over(places, board), sets, _in_runs(places) if board.may_meld else 0)


@compiled
def _left_over(places: Cards, board: Board) -> Cards:
    used = (_in_runs(places) if board.may_meld else 0) | _laid_on_runs(places, board.runs)
    return as_cards(places & ~used, board.ace_high) & ~board.set_fits


@compiled
def _in_runs(places: Cards) -> Cards:
    starts = run_starts(places)
    return starts | starts << 1 | starts << 2


@compiled
def _laid_on_runs(places: Cards, runs: Cards) -> Cards:
    """Grow the table's runs through the hand, one card at each end, until they stop."""
    laid, ends = 0, runs & ~ACES
    while ends:
        ends = (ends << 1 | ends >> 1) & places & ~laid
        laid |= ends
    return laid


@compiled
def least_points(hand: Cards, ace_high: bool) -> int:
    """The points that the hand's best melds leave over."""
    return points(arrange(hand, Board(0, 0, ace_high, True, FEWEST_POINTS)).left, ace_high)
