"""Deadwood of many hands at once, for bots and shaped rewards."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._games.one_deck.arranging import least_points
from rummy_env._games.one_deck.cardsets import CARD_AT
from rummy_env._jit.compiling import kernel
from rummy_env._support.checks import InputError, flag, require
from rummy_env.cards import parse_cards

MAX_CARDS = 20


def deadwood(hands: Any, ace_high: bool = False) -> NDArray[np.int64]:
    """The points that each hand's best melds leave over. Lay-offs are not counted.

    `hands` is zeros and ones of shape `(..., 52)`, such as the `hand` slice of observations, or one
    hand as text. A hand holds at most 20 cards.
    """
    if isinstance(hands, str) or (isinstance(hands, list | tuple) and hands and isinstance(hands[0], str)):
        hands = np.bincount([card.id for card in parse_cards(hands)], minlength=52)
    try:
        array = np.asarray(hands)
    except ValueError:
        raise InputError("Hands must have shape (..., 52), but their rows differ in length") from None
    require(array.shape[-1:] == (52,), f"Hands must have shape (..., 52), not {array.shape}")
    require(array.dtype.kind in "biuf", f"Hands must be zeros and ones, not {array.dtype}")
    held = np.ascontiguousarray(array == 1).reshape(-1, 52)
    require(
        np.count_nonzero(held) == np.count_nonzero(array),
        "Hands must be zeros and ones: a hand cannot hold a card twice",
    )
    require(held.sum(axis=1).max(initial=0) <= MAX_CARDS, f"A hand holds at most {MAX_CARDS} cards")
    out = held @ CARD_AT
    kernel(_replace_by_deadwood)(out, flag("ace_high", ace_high))
    return out.reshape(array.shape[:-1])[()]


def _replace_by_deadwood(hands: NDArray[np.int64], ace_high: bool) -> None:
    for row, hand in enumerate(hands):
        hands[row] = least_points(hand, ace_high)
