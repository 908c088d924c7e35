"""The exact exploitability of the shipped agents on the tiny game, and what computing it costs.

python -m benchmarks.exact
"""

import resource
import time
import warnings
from typing import Any

import numpy as np

from rummy_agents import exact_exploitability, solve
from rummy_env import Game, Rules

TINY = Rules(ranks=4, suits=3, hand_size=3, max_turns=3)


class Mlp:
    """Two hidden layers of 64 with random weights. It keeps its own time."""

    def __init__(self, encoding: str) -> None:
        game, random = Game(TINY), np.random.default_rng(0)
        sizes = len(game.observe(0, encoding)), 64, 64, len(game.action_mask(encoding))
        self._layers = [random.normal(0, 0.1, sizes[n : n + 2]).astype(np.float32) for n in range(3)]
        self.encoding, self.seconds = encoding, 0.0

    def __call__(self, observations: Any, masks: Any) -> Any:
        return self.probabilities(observations, masks).argmax(axis=1)

    def probabilities(self, observations: Any, masks: Any) -> Any:
        started = time.process_time()
        first, second, last = self._layers
        odds = np.exp(np.tanh(np.tanh(observations @ first) @ second) @ last) * masks
        odds /= odds.sum(axis=1, keepdims=True)
        self.seconds += time.process_time() - started
        return odds


def time_policy(label: str, encoding: str) -> None:
    policy, started = Mlp(encoding), time.process_time()
    exact_exploitability(policy, TINY)
    seconds = time.process_time() - started
    print(f"{label}: {seconds:.1f} s, of which the network took {policy.seconds:.1f} s")


def main() -> None:
    warnings.filterwarnings("ignore", ".*was not trained with")
    for encoding in ("plain", "cards", "ranked"):  # So that no timing includes the compiler.
        exact_exploitability(Mlp(encoding), Rules(ranks=3, suits=3, hand_size=3, max_turns=2))
    time_policy("The first MLP, with the building of the tree", "plain")
    for encoding in ("plain", "cards", "ranked"):
        time_policy(f"A further MLP under {encoding}", encoding)
    started = time.process_time()
    solution = solve(TINY)
    print(solution, f"It took {time.process_time() - started:.1f} s.")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
    agents = [(name, False) for name in ("random", "greedy", "expert", "champion")] + [("champion", True)]
    for name, best_moves in agents:
        print(exact_exploitability(name, TINY, best_moves=best_moves))
    equilibrium: Any = solution.player

    def likeliest(observations: Any, masks: Any, last_moves: Any) -> Any:
        return equilibrium.probabilities(observations, masks, last_moves).argmax(axis=1)

    print(exact_exploitability(likeliest, TINY))


if __name__ == "__main__":
    main()
