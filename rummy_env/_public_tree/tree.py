"""The public tree of a two-player game, and the sums over it.

A **node** is a public history: the first upcard, and the moves since. A **decision** is a node and a hand
that its mover may hold. A **choice** is a decision and a legal move. An **afterstate** is a node and the hand
of the player who has just been dealt or has just moved: a choice leads to one, or to one for each card that
it may draw. A choice that blocks the hand leads to none, since nobody scores.

A player's **reach** is, for each afterstate, the probability that their own moves lead there. Whoever goes
out has no hidden card left, so the value of a game is bilinear in the two reaches, with the matrix `payoffs`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.table import Tables
from rummy_env._support.arrays import Flags, Numbers
from rummy_env.rules import BaseRules

Values = NDArray[np.float64]
Sparse = Any  # A `scipy.sparse.csr_array`.

ACTION_LIMIT = 512  # More than the game's actions: `index * ACTION_LIMIT + action` sorts by both.


class Level(NamedTuple):
    """A player's decisions after the same number of moves."""

    decisions: slice
    choices: slice
    afterstates: slice
    first_choices: Numbers  # Of each decision, counted from the level's first choice.
    choice_counts: Numbers
    leads_to: Sparse  # Ones, by the level's choices and afterstates.

    def totals(self, by_choice: Values) -> Values:
        return np.add.reduceat(by_choice, self.first_choices)

    def for_choices(self, by_decision: NDArray[Any]) -> NDArray[Any]:
        return by_decision.repeat(self.choice_counts)


@dataclass(frozen=True)
class Decisions:
    """All of one player's decisions, ordered by node and hand."""

    nodes: Numbers
    hands: Numbers
    parents: Numbers  # The afterstate that each follows.
    choice_keys: Numbers  # `decision * ACTION_LIMIT + action`, ascending.
    afterstate_hands: Numbers
    deals: int  # The first so many afterstates are the hands that may be dealt.
    levels: list[Level]

    @cached_property
    def next_decisions(self) -> Numbers:
        """For an afterstate in the middle of a turn, the one decision that follows it."""
        following = np.zeros(len(self.afterstate_hands), np.int64)
        following[self.parents] = np.arange(len(self.parents))
        return following

    def reach(self, policy: Values) -> Values:
        """From the probability of each choice."""
        reach = np.ones(len(self.afterstate_hands))
        for level in self.levels:
            flow = level.for_choices(reach[self.parents[level.decisions]]) * policy[level.choices]
            reach[level.afterstates] = flow @ level.leads_to
        return reach

    def action_values(self, payoffs: Values, policy: Values | None = None) -> tuple[Values, float]:
        """The counterfactual value of each choice, and the value of the game, from `PublicTree.against`.

        Later decisions follow `policy`, or else take their best choice.
        """
        later, values = payoffs.copy(), np.empty(len(self.choice_keys))
        for level in reversed(self.levels):
            values[level.choices] = by_choice = level.leads_to @ later[level.afterstates]
            if policy is None:
                by_decision = np.maximum.reduceat(by_choice, level.first_choices)
            else:
                by_decision = level.totals(by_choice * policy[level.choices])
            later += np.bincount(self.parents[level.decisions], by_decision, len(later))
        return values, float(later[: self.deals].sum())

    def best_policy(self, payoffs: Values) -> Values:
        """The policy that takes the first of each decision's best choices."""
        values, policy = self.action_values(payoffs)[0], np.zeros(len(self.choice_keys))
        for level in self.levels:
            own = values[level.choices]
            best = np.flatnonzero(own == level.for_choices(np.maximum.reduceat(own, level.first_choices)))
            policy[level.choices.start + best[np.searchsorted(best, level.first_choices)]] = 1
        return policy

    def in_proportion(self, weights: Values) -> Values:
        """The policy that takes each choice in proportion to its weight, or uniformly where all are 0."""
        policy = np.empty(len(weights))
        for level in self.levels:
            own = weights[level.choices]
            own = own + level.for_choices(level.totals(own) == 0)
            policy[level.choices] = own / level.for_choices(level.totals(own))
        return policy


@dataclass(frozen=True)
class PublicTree:
    """Nodes are numbered level by level. Those that end the hand are not kept. Seat 0 starts."""

    rules: BaseRules
    deck: int
    tables: Tables  # One for each node.
    node_keys: Numbers  # `parent * ACTION_LIMIT + action`, ascending. The roots' are negative.
    seats: tuple[Decisions, Decisions]
    payoffs: Sparse  # Seat 0's points times the probability of the cards, by the two seats' afterstates.

    def against(self, seat: int, reach_of_other: Values) -> Values:
        """What `seat` is paid at each of its afterstates, weighed by chance and the other's reach."""
        return self.payoffs @ reach_of_other if seat == 0 else -(reach_of_other @ self.payoffs)

    @cached_property
    def matters(self) -> tuple[Flags, ...]:
        """For each seat and decision, whether anyone can still go out after it."""
        result, endings = [], abs(self.payoffs)
        for seat, decisions in enumerate(self.seats):
            values = decisions.action_values(endings.sum(axis=1 - seat))[0]
            result.append(np.bincount(decisions.choice_keys // ACTION_LIMIT, values) > 0)
        return tuple(result)
