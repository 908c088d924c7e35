"""The card network's loops over cards, compiled. They skip empty slots, and cards that no legal move plays.

Each does in one pass over memory what would take NumPy or torch several. `fused.py` has their gradients.
"""

from typing import NamedTuple

import numpy as np

from rummy_agents._networks.moves import KINDS, NO_ACTION, MoveCards
from rummy_env._games.one_deck.features import CARD_INPUTS, NO_CARD, SLOTS
from rummy_env._jit.compiling import compiled, kernel
from rummy_env._support.arrays import Floats, Numbers

KIND_COUNT = len(KINDS)


class Packed(NamedTuple):
    """The cards of many rows in one list. A link joins a legal move to one of its cards."""

    cards: Floats  # Each card's inputs.
    starts: Numbers  # Where each row's cards start, and where the last one's end.
    played: Numbers  # The cards that have a link.
    rows: Numbers  # The row of each of those.
    moves: Numbers  # For each link, its place in the flattened lists of moves,
    outputs: Numbers  # and its place among the played cards' outputs, of which each has one for each kind.


def packed(inputs: Floats, lists: Numbers, table: MoveCards) -> Packed:
    slots = len(inputs) * SLOTS
    played, rows = np.empty((2, slots), np.int64)
    moves, outputs = np.empty((2, np.count_nonzero(lists != NO_ACTION) * SLOTS), np.int64)
    cards, starts = np.empty((slots, CARD_INPUTS), np.float32), np.zeros(len(inputs) + 1, np.int64)
    used, links = kernel(_pack)(inputs, lists, *table, cards, starts, played, rows, moves, outputs)
    return Packed(cards[: starts[-1]], starts, played[:used], rows[:used], moves[:links], outputs[:links])


def pooled(cards: Floats, starts: Numbers) -> Floats:
    """Apply ReLU to `cards` in place. Gives each row's mean over its slots, and then its maximum."""
    out = np.zeros((len(starts) - 1, 2, cards.shape[1]), np.float32)
    kernel(_pool)(cards, starts, out)
    return out.reshape(len(out), 2 * cards.shape[1])


def _pack(
    inputs: Floats,
    lists: Numbers,
    kinds: Numbers,
    move_cards: Numbers,
    cards: Floats,
    starts: Numbers,
    played: Numbers,
    rows: Numbers,
    moves: Numbers,
    outputs: Numbers,
) -> tuple[int, int]:
    size = used = links = 0
    for row in range(len(inputs)):
        for slot in range(SLOTS):
            card = int(inputs[row, slot])
            if not 0 <= card < NO_CARD:
                break
            _copy(inputs[row, SLOTS + slot * CARD_INPUTS :], cards[size])
            links_before = links
            for place in range(lists.shape[1]):
                action = lists[row, place]
                if action == NO_ACTION:
                    break
                if move_cards[action] >> card & 1:
                    moves[links] = row * lists.shape[1] + place
                    outputs[links] = used * KIND_COUNT + kinds[action]
                    links += 1
            if links > links_before:
                played[used], rows[used] = size, row
                used += 1
            size += 1
        starts[row + 1] = size
    return used, links


@compiled
def _copy(source: Floats, target: Floats) -> None:
    for at in range(CARD_INPUTS):
        target[at] = source[at]


def _pool(cards: Floats, starts: Numbers, out: Floats) -> None:
    for row in range(len(out)):
        mean, top = out[row, 0], out[row, 1]
        for index in range(starts[row], starts[row + 1]):
            card = cards[index]
            for at in range(len(card)):
                value = np.float32(0) if card[at] < 0 else card[at]
                card[at] = value
                mean[at] += value
                top[at] = value if value > top[at] else top[at]
        for at in range(len(mean)):
            mean[at] /= np.float32(SLOTS)
