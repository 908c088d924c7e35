"""Refusing a game that has no public tree, or too large a one, before memory is spent on it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rummy_env._public_tree.building import Builder
from rummy_env._support.checks import InputError
from rummy_env.games import spec_of

MAX_DECISIONS = 8_000_000
_HANDS_IN_A_SAMPLE = 10_000  # At each level, when the size of a tree is estimated.
_A_GAME_THAT_FITS = "basic Rummy with ranks=4, suits=3, hand_size=3 and max_turns=3"


def require_small(rules: Any) -> None:
    def refuse_unless(condition: object, problem: str) -> None:
        if not condition:
            raise InputError(f"This game cannot be solved exactly: {problem}. Try {_A_GAME_THAT_FITS}")

    refuse_unless(rules.game == "rummy", f"it is {rules.game}, not basic Rummy")
    refuse_unless(rules.players == 2, f"it has {rules.players} players, not 2")
    refuse_unless(not rules.is_match, "it is a match, not one deal")
    cards, hand_size = rules.ranks * rules.suits, spec_of(rules).hand_size(rules)
    limit = f"and the limit is {MAX_DECISIONS:,}"
    # If both players draw from the stock, the second has seen two cards of the pile, and holds any others.
    at_least = cards * (cards - 1) * math.comb(cards - 2, hand_size + 1)
    refuse_unless(at_least <= MAX_DECISIONS, f"it has over {at_least:,} decisions, {limit}")
    stock = cards - 2 * hand_size - 1
    recycles = f"with {stock} cards in the stock and max_turns={rules.max_turns}, the stock can be recycled"
    refuse_unless(rules.max_turns <= stock, recycles)
    size = 0.0
    for size in _estimated_sizes(rules):
        refuse_unless(size <= 10 * MAX_DECISIONS, f"it has over {_rounded(size):,} decisions, {limit}")
    refuse_unless(size <= MAX_DECISIONS, f"it has about {_rounded(size):,} decisions, {limit}")


def _estimated_sizes(rules: Any) -> Iterator[float]:
    """The decisions down to each level, by Knuth's method: a sample of a level's nodes stands for all."""
    builder, random = Builder(rules, _HANDS_IN_A_SAMPLE), np.random.default_rng(0)
    size, weight = 0.0, builder.roots_left_out
    while nodes := len(builder.tables):
        hands = sum(len(holding.nodes) for holding in builder.holdings)
        kept = min(nodes, math.ceil(nodes * _HANDS_IN_A_SAMPLE / hands))
        builder.keep_only(random.permutation(nodes) < kept)
        weight *= nodes / kept
        yield (size := size + weight * sum(len(builder.to_move(seat).nodes) for seat in (0, 1)))
        builder.descend()


def _rounded(size: float) -> int:
    return int(float(f"{size:.2g}"))
