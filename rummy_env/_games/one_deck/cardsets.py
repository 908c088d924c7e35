"""Sets of cards as 64-bit integers.

Each suit has a lane of 16 bits, with the ace at bit 0 and the king at bit 12. So the next card of a
run is one shift away, and the other cards of a rank are whole lanes away. Bit 13 holds an ace while
it stands above the king, and the two spare bits keep a shift from reaching the next suit. The sign
bit is never set. A single card is a set of one.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import bit_length, count, lowest
from rummy_env._support.checks import require
from rummy_env.cards import DECK, Card

Cards = int

LANE = 0x1FFF
ACES = 0x0001_0001_0001_0001  # Times a lane, this repeats the lane in all four suits.
HIGH_ACES = ACES << 13
ALL = LANE * ACES

CARD_AT = np.array([1 << (16 * card.suit + card.rank) for card in DECK])

# The cards whose value has bit 1, 2, 4 or 8 set: four counts then add up a whole hand.
_ONES, _TWOS, _FOURS, _EIGHTS = (
    ACES * sum(1 << rank for rank in range(13) if min(rank + 1, 10) & bit) for bit in (1, 2, 4, 8)
)


def card_set(cards: Iterable[Card]) -> Cards:
    return sum({int(CARD_AT[card.id]) for card in cards})


def deck_set(ranks: int, suits: int) -> Cards:
    """The lowest ranks of the first suits."""
    return sum((1 << ranks) - 1 << 16 * suit for suit in range(suits))


def cards_in(cards: Cards) -> list[Card]:
    bits = packed(int(cards))
    return [card for number, card in enumerate(DECK) if bits >> number & 1]


def require_distinct(cards: Sequence[Card]) -> None:
    twice = [card for card, times in Counter(cards).items() if times > 1]
    require(not twice, f"there is more than one {' '.join(twice)}")


@compiled
def first(cards: Cards) -> Cards:
    """The lowest card: negation flips every bit above it."""
    return cards & -cards


@compiled
def id_of(card: Cards) -> int:
    """A single card's place in the deck: each lower lane has three bits that are no card."""
    bit = lowest(card)
    return bit - 3 * (bit >> 4)


@compiled
def packed(cards: Cards) -> int:
    """The same cards as 52 bits in a row, in the deck's order."""
    return cards & LANE | cards >> 3 & LANE << 13 | cards >> 6 & LANE << 26 | cards >> 9 & LANE << 39


@compiled
def unpacked(bits: int) -> Cards:
    return bits & LANE | bits << 3 & LANE << 16 | bits << 6 & LANE << 32 | bits << 9 & LANE << 48


@compiled
def points(cards: Cards, ace_high: bool) -> int:
    plain = count(cards & _ONES) + 2 * count(cards & _TWOS) + 4 * count(cards & _FOURS)
    return plain + 8 * count(cards & _EIGHTS) + (14 * count(cards & ACES) if ace_high else 0)


@compiled
def same_rank(cards: Cards) -> Cards:
    """Every card that has the rank of one of these."""
    return ((cards | cards >> 16 | cards >> 32 | cards >> 48) & LANE) * ACES


@compiled
def paired_ranks(cards: Cards) -> Cards:
    """Every card of the ranks that occur twice or more."""
    c, d, h, s = cards, cards >> 16, cards >> 32, cards >> 48
    return ((c & d | h & s | (c | d) & (h | s)) & LANE) * ACES


@compiled
def set_ranks(cards: Cards) -> int:
    """One lane with the ranks that occur three times or more: both of two suits, and one of the others."""
    c, d, h, s = cards, cards >> 16, cards >> 32, cards >> 48
    return (c & d & (h | s) | h & s & (c | d)) & LANE


@compiled
def with_high_aces(cards: Cards, ace_high: bool) -> Cards:
    """With each ace also above its king, if the rules let it stand there."""
    return cards | (cards & ACES) << 13 if ace_high else cards


@compiled
def as_cards(places: Cards, ace_high: bool) -> Cards:
    """Back from places in lanes to real cards: a place above the king is an ace, or nothing."""
    return (places | (places & HIGH_ACES) >> 13 if ace_high else places) & ALL


@compiled
def run_starts(places: Cards) -> Cards:
    """The places that begin three in a row."""
    return places & places >> 1 & places >> 2


@compiled
def run_layoffs(runs: Cards, ace_high: bool) -> Cards:
    """The cards next to these runs. Nothing follows an ace at either end, so K-A-2 cannot arise."""
    ends = runs & ~ACES
    return as_cards(ends << 1 | ends >> 1, ace_high) & ~runs


@compiled
def set_layoffs(sets: Cards) -> Cards:
    return same_rank(sets) & ~sets


@compiled
def top_points(cards: Cards, ace_high: bool) -> int:
    """The points of the dearest card."""
    if ace_high and cards & ACES:
        return 15
    return min(bit_length(same_rank(cards) & LANE), 10)
