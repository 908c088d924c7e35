"""Counting outs: the cards that would improve a hand, and those that others may want."""

from typing import NamedTuple

from rummy_env._games.one_deck.arranging import Board, arrange
from rummy_env._games.one_deck.cardsets import (
    Cards,
    as_cards,
    first,
    paired_ranks,
    run_layoffs,
    same_rank,
    with_high_aces,
)
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count


class Outs(NamedTuple):
    """The live cards that help a hand, by what drawing one would do."""

    small: Cards  # It can be played itself, but frees no other card.
    big: Cards  # It also takes left-over cards into a meld.
    winning: Cards  # At most one card would be left, to discard. These are among the others.


@compiled
def completers(cards: Cards, ace_high: bool) -> Cards:
    """The other cards that meld with two of these: beside two in a row, in a gap, or of a pair's rank."""
    places = with_high_aces(cards, ace_high)
    in_runs = places << 1 & places << 2 | places >> 1 & places >> 2 | places << 1 & places >> 1
    return (as_cards(in_runs, ace_high) | paired_ranks(cards)) & ~cards


@compiled
def partners(cards: Cards, ace_high: bool) -> Cards:
    """The other cards that could share a meld of three with one of these."""
    places = with_high_aces(cards, ace_high)
    near = places << 1 | places << 2 | places >> 1 | places >> 2
    return (as_cards(near, ace_high) | same_rank(cards)) & ~cards


@compiled
def playable(hand: Cards, board: Board) -> Cards:
    """The other cards that this hand could meld or lay off, at once or behind one of its own."""
    reach = board.runs | hand & run_layoffs(board.runs, board.ace_high)
    return (completers(hand, board.ace_high) | run_layoffs(reach, board.ace_high) | board.set_fits) & ~hand


@compiled
def outs_of(hand: Cards, left: Cards, live: Cards, board: Board) -> Outs:
    """Try each live card that could be played. `left` is what the hand's best arrangement leaves."""
    small = big = winning = 0
    candidates = playable(hand, board) & live
    while candidates:
        card = first(candidates)
        candidates ^= card
        after = count(arrange(hand | card, board).left)
        if after < count(left):
            big |= card
        elif after == count(left):
            small |= card
        if after <= min(1, count(left)):
            winning |= card
    return Outs(small, big, winning)


@compiled
def ways_to_meld(card: Cards, among: Cards, ace_high: bool) -> int:
    """How many melds of three the card makes with two cards from `among`."""
    return ways_to_run(card, among, ace_high) + ways_to_set(card, among)


@compiled
def ways_to_run(card: Cards, among: Cards, ace_high: bool) -> int:
    places, own = with_high_aces(among & ~card, ace_high), with_high_aces(card, ace_high)
    at_an_end = count(own & places << 1 & places << 2) + count(own & places >> 1 & places >> 2)
    return at_an_end + count(own & places << 1 & places >> 1)


@compiled
def ways_to_set(card: Cards, among: Cards) -> int:
    mates = count(same_rank(card) & among & ~card)
    return mates * (mates - 1) // 2


@compiled
def still_live(unseen: Cards, recycled: Cards) -> Cards:
    """The unseen cards that may be in the stock: after a recycle, all others are in hands."""
    return unseen & recycled if recycled else unseen
