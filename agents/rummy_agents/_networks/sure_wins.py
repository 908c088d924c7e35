"""The moves that keep a sure win in hand, found exactly from a plain observation.

A win is sure if the hand can be emptied in this turn with no card from the stock: going out, or gin.
A defender in Gin keeps to its least deadwood, which wins whenever any defence does.
"""

from typing import NamedTuple

import numpy as np

from rummy_agents._networks.moves import KINDS, NO_ACTION, move_cards
from rummy_env._games import observation_slices, spec_of
from rummy_env._games.one_deck.action_numbers import ACTION_CARDS, FIRST_MELD, FIRST_RUN, FIRST_SET_LAYOFF
from rummy_env._games.one_deck.arranging import FEWEST_CARDS, FEWEST_POINTS, Board, arrange
from rummy_env._games.one_deck.cardsets import ACES, Cards, first, points, set_layoffs
from rummy_env._games.one_deck.features import ABSENT, cards_at
from rummy_env._jit.compiling import compiled, kernel
from rummy_env._jit.intrinsics import count
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env.rules import BaseRules

_TAKE, _SET, _RUN, _ON_SET, _ON_RUN, _DISCARD, _KNOCK = map(
    KINDS.index, ("draw discard", "meld set", "meld run", "layoff set", "layoff run", "discard", "knock")
)
_GIN_DISCARD, _GIN_DEFENCE = 3, 6  # Places in Gin's `phase`.


class _Offsets(NamedTuple):
    """Where these slices of the observation start. The last five are basic Rummy's alone."""

    hand: int
    upcard: int
    locked: int
    table_sets: int
    table_runs: int
    phase: int
    has_melded: int
    ace_high: int
    must_discard: int
    one_meld_per_turn: int
    meld_before_layoff: int


def keeping_a_win(observations: Floats, lists: Numbers, rules: BaseRules) -> Flags:
    """Which of the listed moves keep a sure win. A row that has none is all False."""
    parts, keeps = observation_slices(rules), np.zeros(lists.shape, np.bool_)
    at = _Offsets(*(parts[name].start if name in parts else ABSENT for name in _Offsets._fields))
    kernel(_mark)(observations, lists, move_cards(spec_of(rules).actions).kinds, at, keeps)
    return keeps


def _mark(observations: Floats, lists: Numbers, kinds: Numbers, at: _Offsets, keeps: Flags) -> None:
    for row in range(len(lists)):
        observation, size = observations[row], 0
        while size < lists.shape[1] and lists[row, size] != NO_ACTION:
            size += 1
        moves = lists[row, :size]
        if at.ace_high != ABSENT:
            _mark_going_out(observation, moves, kinds, at, keeps[row])
        elif observation[at.phase + _GIN_DEFENCE] > 0.5:
            _mark_best_defence(observation, moves, kinds, at, keeps[row])
        else:
            _mark_gin(observation, moves, kinds, at, keeps[row])


@compiled
def _mark_going_out(observation: Floats, moves: Numbers, kinds: Numbers, at: _Offsets, keeps: Flags) -> None:
    hand, locked = cards_at(observation, at.hand), cards_at(observation, at.locked)
    sets, runs = cards_at(observation, at.table_sets), cards_at(observation, at.table_runs)
    ace_high, must_discard = observation[at.ace_high] > 0.5, observation[at.must_discard] > 0.5
    if observation[at.phase] > 0.5:  # At the draw, only the upcard is sure.
        locked = first(cards_at(observation, at.upcard))
        hand |= locked
    if count(arrange(hand, Board(runs, set_layoffs(sets), ace_high, True, FEWEST_CARDS)).left) > 1:
        return

    def goes_out(to_sets: Cards, to_runs: Cards, may_meld: bool) -> bool:
        board = Board(runs | to_runs, set_layoffs(sets | to_sets), ace_high, may_meld, FEWEST_CARDS)
        return _can_empty(hand ^ to_sets ^ to_runs, locked, must_discard, board)

    # If only one meld is allowed, it can as well come before the lay-offs.
    more_melds = observation[at.one_meld_per_turn] < 0.5
    for place in range(len(moves)):
        kind, cards = kinds[moves[place]], ACTION_CARDS[moves[place]]
        if kind == _DISCARD:
            keeps[place] = hand == cards
        elif kind == _TAKE:
            may_lay_off = observation[at.meld_before_layoff] < 0.5 or observation[at.has_melded] > 0.5
            keeps[place] = may_lay_off and goes_out(0, 0, False)
            for meld in range(FIRST_MELD, FIRST_SET_LAYOFF):
                cards = ACTION_CARDS[meld]
                to_sets = cards if meld < FIRST_RUN else 0
                if cards & ~hand == 0 and (ace_high or not _has_high_ace(cards, to_sets)):
                    keeps[place] |= goes_out(to_sets, cards ^ to_sets, more_melds)
        elif cards:
            to_sets = cards if kind in (_SET, _ON_SET) else 0
            keeps[place] = goes_out(to_sets, cards ^ to_sets, more_melds)


@compiled
def _mark_gin(observation: Floats, moves: Numbers, kinds: Numbers, at: _Offsets, keeps: Flags) -> None:
    hand, board = cards_at(observation, at.hand), Board(0, 0, False, True, FEWEST_CARDS)
    has_knocked = observation[at.phase + _GIN_DISCARD] < 0.5
    for place in range(len(moves)):
        kind = kinds[moves[place]]
        if kind == _TAKE:
            upcard = first(cards_at(observation, at.upcard))
            keeps[place] = _can_empty(hand | upcard, upcard, True, board)
        elif kind == _KNOCK:
            keeps[place] = _can_empty(hand, cards_at(observation, at.locked), True, board)
        elif has_knocked and kind in (_SET, _RUN, _DISCARD):
            keeps[place] = arrange(hand ^ ACTION_CARDS[moves[place]], board).left == 0
        else:
            keeps[place] = hand == 0  # The pass that shows gin.


@compiled
def _mark_best_defence(
    observation: Floats, moves: Numbers, kinds: Numbers, at: _Offsets, keeps: Flags
) -> None:
    """Only the knocker's melds take lay-offs, and the legal moves show which those are."""
    hand, on_sets, on_runs = cards_at(observation, at.hand), 0, 0
    for place in range(len(moves)):
        on_sets |= _cards_of(moves[place]) * (kinds[moves[place]] == _ON_SET)
        on_runs |= _cards_of(moves[place]) * (kinds[moves[place]] == _ON_RUN)
    runs = cards_at(observation, at.table_runs) & (on_runs << 1 | on_runs >> 1)
    least = points(arrange(hand, Board(runs, on_sets, False, True, FEWEST_POINTS)).left, False)
    for place in range(len(moves)):
        cards = _cards_of(moves[place])
        board = Board(runs | cards * (kinds[moves[place]] == _ON_RUN), on_sets, False, True, FEWEST_POINTS)
        keeps[place] = points(arrange(hand ^ cards, board).left if cards else hand, False) == least


@compiled
def _can_empty(hand: Cards, locked: Cards, must_discard: bool, board: Board) -> bool:
    """Whether all these cards can be played, or all but one that is then discarded."""
    left = arrange(hand, board).left
    if left == 0 and not must_discard:
        return True
    spares = hand & ~locked if count(left) <= 1 else 0
    while spares and arrange(hand ^ first(spares), board).left:
        spares ^= first(spares)
    return spares != 0


@compiled
def _has_high_ace(meld: Cards, to_sets: Cards) -> bool:
    """Whether this run ends with an ace. None is long enough to reach from a low ace to a king."""
    return to_sets == 0 and meld & ACES != 0 and meld & ACES << 12 != 0


@compiled
def _cards_of(action: int) -> Cards:
    return ACTION_CARDS[action] if action < len(ACTION_CARDS) else 0
