"""An equilibrium by discounted counterfactual regret minimisation (Brown and Sandholm, arXiv 1809.04040)."""

from dataclasses import dataclass
from itertools import count
from numbers import Real

import numpy as np

from rummy_agents._support.progress import progress_bar
from rummy_env._public_tree import Decisions, PublicTree, TreePolicy, Values, public_tree
from rummy_env._support.checks import flag, require, short_repr, whole_number
from rummy_env.games import rules_or_default
from rummy_env.players import Player, as_player
from rummy_env.rules import BaseRules

ALPHA, BETA, GAMMA = 1.5, 0.0, 2.0  # Discounts of positive regrets, negative regrets and the average policy.
_ITERATIONS_A_CHECK = 16
_LEAST_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Solution:
    """The result of `solve`. `value` is what the starter nets a hand, to within twice `exploitability`."""

    rules: BaseRules
    value: float
    exploitability: float
    iterations: int
    player: Player

    def __str__(self) -> str:
        return (
            f"The starter nets {self.value:+.4f} points a hand. After {self.iterations:,} iterations of CFR, "
            f"the player is exploitable for {self.exploitability:.6f}."
        )


def solve(rules: BaseRules, *, tolerance: float = 0.001, seed: int = 0, progress: bool = False) -> Solution:
    """Solve a small game of basic Rummy, until a best response nets less than `tolerance` points a hand.

    The solution's `player` samples its moves, from a random stream that starts at `seed`.
    """
    usable = isinstance(tolerance, Real) and tolerance >= _LEAST_TOLERANCE
    require(usable, f"tolerance must be {_LEAST_TOLERANCE:f} or more, not {short_repr(tolerance)}")
    seed, progress = whole_number("seed", seed, 0), flag("progress", progress)
    tree = public_tree(rules := rules_or_default(rules))
    learners = [_RegretMinimiser(decisions) for decisions in tree.seats]
    with progress_bar("Solving", 100, progress) as update:
        for iteration in count(1):
            for seat, learner in enumerate(learners):
                learner.update(tree.against(seat, learners[1 - seat].reach), iteration)
            if iteration % _ITERATIONS_A_CHECK == 0:
                policies = [learner.average_policy() for learner in learners]
                value, exploitability = _judged(tree, policies)
                if exploitability < tolerance:
                    break
                update(
                    int(100 * (tolerance / exploitability) ** (1 / 3)), f"exploitability {exploitability:.4f}"
                )
    player = as_player(TreePolicy(tree, policies, "equilibrium", seed), rules)
    return Solution(rules, value, exploitability, iteration, player)


class _RegretMinimiser:
    """One seat's regrets, its policy by regret matching, and the weighted sum of its policies so far."""

    def __init__(self, decisions: Decisions) -> None:
        self._decisions = decisions
        self._regrets, self._policy_sum = np.zeros((2, len(decisions.choice_keys)))
        self._match_regrets()

    def update(self, payoffs: Values, iteration: int) -> None:
        values = self._decisions.action_values(payoffs, self._policy)[0]
        positive, negative = (iteration**power / (iteration**power + 1) for power in (ALPHA, BETA))
        for level in self._decisions.levels:
            own, policy, regrets = (array[level.choices] for array in (values, self._policy, self._regrets))
            regrets += own - level.for_choices(level.totals(own * policy))
            regrets *= np.where(regrets > 0, positive, negative)
            weights = iteration**GAMMA * self.reach[self._decisions.parents[level.decisions]]
            self._policy_sum[level.choices] += level.for_choices(weights) * policy
        self._match_regrets()

    def average_policy(self) -> Values:
        return self._decisions.in_proportion(self._policy_sum)

    def _match_regrets(self) -> None:
        self._policy = self._decisions.in_proportion(np.maximum(self._regrets, 0))
        self.reach = self._decisions.reach(self._policy)


def _judged(tree: PublicTree, policies: list[Values]) -> tuple[float, float]:
    """The starter's value when both seats follow these policies, and their exploitability."""
    reaches = [decisions.reach(policy) for decisions, policy in zip(tree.seats, policies, strict=True)]
    best = [tree.seats[seat].action_values(tree.against(seat, reaches[1 - seat]))[1] for seat in (0, 1)]
    return float(reaches[0] @ tree.against(0, reaches[1])), sum(best) / 2
