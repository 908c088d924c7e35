"""Legal moves as short lists. A softmax over a dozen of them costs far less than one over every action."""

import functools
from typing import NamedTuple

import numpy as np

from rummy_env._games.one_deck.features import NO_CARD, SLOTS
from rummy_env._jit.compiling import kernel
from rummy_env._support.arrays import Flags, Floats, Numbers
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


def links(inputs: Floats, lists: Numbers, table: MoveCards) -> tuple[Numbers, Numbers]:
    """Which slot outputs add to which logits: see `link_outputs`."""
    moves, outputs = np.empty((2, lists.size * SLOTS), np.int64)
    found = kernel(link_outputs)(inputs, lists, *table, moves, outputs)
    return moves[:found], outputs[:found]


def link_outputs(
    inputs: Floats, lists: Numbers, kinds: Numbers, cards: Numbers, moves: Numbers, outputs: Numbers
) -> int:
    """Pair each move with the slot outputs that add to its logit, as flat indices. Gives their number."""
    links = 0
    for row in range(len(lists)):
        for place in range(lists.shape[1]):
            action = lists[row, place]
            if action == NO_ACTION:
                break
            for slot in range(SLOTS):
                card = int(inputs[row, slot])
                if 0 <= card < NO_CARD and cards[action] >> card & 1:
                    moves[links] = row * lists.shape[1] + place
                    outputs[links] = (row * SLOTS + slot) * len(KINDS) + kinds[action]
                    links += 1
    return links
