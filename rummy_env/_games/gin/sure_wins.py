"""The moves that keep gin in hand, and those of the best defence, from a plain observation."""

from rummy_env._engine.table import Tables
from rummy_env._games.gin.deadwood import knocking_discards, least_deadwood, value
from rummy_env._games.gin.state import DISCARD, KNOCK, LAYOFF, PASS
from rummy_env._games.one_deck.actions import (
    ACTION_CARDS,
    DRAW_DISCARD,
    FIRST_DISCARD,
    FIRST_MELD,
    FIRST_RUN_LAYOFF,
    FIRST_SET_LAYOFF,
)
from rummy_env._games.one_deck.arranging import FEWEST_POINTS, Board, arrange
from rummy_env._games.one_deck.cardsets import Cards, first
from rummy_env._games.one_deck.features import Offsets
from rummy_env._games.one_deck.observation import cards_at
from rummy_env._jit.compiling import compiled
from rummy_env._support.arrays import Flags, Floats, Numbers


def mark(scratch: Tables, observations: Floats, lists: Numbers, at: Offsets, keeps: Flags) -> None:
    """A defender keeps to its least deadwood, which wins whenever any defence does."""
    for row in range(len(lists)):
        seen = observations[row]
        hand = cards_at(seen, at.hand)
        if seen[at.phase + LAYOFF] > 0.5:
            _mark_best_defence(hand, cards_at(seen, at.table_runs), lists[row], keeps[row])
            continue
        for place, action in enumerate(lists[row]):
            if action in (DRAW_DISCARD, KNOCK):
                taken = first(cards_at(seen, at.locked if action == KNOCK else at.upcard))
                keeps[row, place] = knocking_discards(hand | taken, taken, 0) != 0
            elif action == PASS:
                keeps[row, place] = hand == 0
            elif action >= FIRST_MELD and seen[at.phase + DISCARD] < 0.5:  # After the knock.
                keeps[row, place] = least_deadwood(hand ^ ACTION_CARDS[action]) == 0


@compiled
def _mark_best_defence(hand: Cards, table_runs: Cards, moves: Numbers, keeps: Flags) -> None:
    """Only the knocker's melds take lay-offs, and the legal moves show which those are."""
    on_sets = on_runs = 0
    for action in moves:
        on_sets |= _cards_of(action, FIRST_SET_LAYOFF, FIRST_RUN_LAYOFF)
        on_runs |= _cards_of(action, FIRST_RUN_LAYOFF, FIRST_DISCARD)
    runs = table_runs & (on_runs << 1 | on_runs >> 1)
    least = value(arrange(hand, Board(runs, on_sets, False, True, FEWEST_POINTS)).left)
    for place, action in enumerate(moves):
        cards = _cards_of(action, FIRST_MELD, FIRST_DISCARD)
        longer = runs | _cards_of(action, FIRST_RUN_LAYOFF, FIRST_DISCARD)
        left = arrange(hand ^ cards, Board(longer, on_sets, False, True, FEWEST_POINTS)).left
        keeps[place] = action >= FIRST_MELD and value(left if cards else hand) == least


@compiled
def _cards_of(action: int, start: int, stop: int) -> Cards:
    return ACTION_CARDS[action] if start <= action < stop else 0
