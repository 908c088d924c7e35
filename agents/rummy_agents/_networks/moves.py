"""Legal moves as short lists. A softmax over a dozen of them costs far less than one over every action."""

import functools
from typing import NamedTuple

import numpy as np

from rummy_env._support.arrays import Flags, Numbers
from rummy_env.actions import ActionTable

NO_ACTION = -1

# The card network has one output of each kind for every slot, and one more for the context.
KINDS = (
    "draw stock",
    "draw discard",
    "meld set",
    "meld run",
    "layoff set",
    "layoff run",
    "discard",
    "knock",
    "pass",
)


class MoveCards(NamedTuple):
    """For each action, its kind, and its cards as one bit for each card id."""

    kinds: Numbers
    cards: Numbers


def legal_lists(masks: Flags) -> Numbers:
    """Each row's legal actions in order, filled up with NO_ACTION."""
    rows, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
    places = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(masks)))[rows]
    lists = np.full((len(masks), places.max(initial=0) + 1), NO_ACTION, np.int64)
    lists[rows, places] = actions
    return lists


@functools.cache
def move_cards(actions: ActionTable) -> MoveCards:
    kinds = []
    for verb, cards, place in actions:
        if verb == "meld":
            place = "set" if cards[0].rank == cards[1].rank else "run"
        kinds.append(KINDS.index(f"{verb} {place}".strip()))
    bits = [sum(1 << card.id for card in action.cards) for action in actions]
    return MoveCards(np.array(kinds, np.int64), np.array(bits, np.int64))
