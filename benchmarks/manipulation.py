"""Manipulation's solver against an integer programme: that they agree, and how fast each is.

    python -m benchmarks.manipulation [--hands 10] [--steps 100000] [--seed 0]

Times are those of the processor. A mask is one call from Python, which also finds the hand's best finish.
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rummy_env import Game, ManipulationRules
from rummy_env._engine import kernels
from rummy_env._engine.table import copy_tables
from rummy_env.game import episode_of
from rummy_env.players import HouseBot

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from manipulation_reference import in_lockstep


def at_random(seed: int) -> Callable[[Game], int]:
    chance = random.Random(seed)
    return lambda game: chance.choice(game.legal_actions())


def agreement(players: int, hands: int, seed: int) -> str:
    """Compare every mask of some random hands. The forced draws take no solver, and are not timed."""
    jokers, slow, fast = Counter(), 0.0, 0.0
    for number in range(seed, seed + hands):
        game = Game(ManipulationRules(players, ace_high=number % 4 != 3), number)
        list_moves = episode_of(game).spec.kernel(kernels.resume)
        list_moves(episode_of(game).tables[:0])
        for reference in in_lockstep(game, at_random(number)):
            if game.phase != "draw":
                jokers[len(reference.jokers)] += 1
                slow += reference.seconds
                tables, start = copy_tables(episode_of(game).tables), time.thread_time()
                list_moves(tables)
                fast += time.thread_time() - start
    masks, by_jokers = jokers.total(), ", ".join(f"{jokers[n]:,} with {n}" for n in sorted(jokers))
    return (
        f"{players} players: {masks:,} masks agree ({by_jokers} jokers on the table). "
        f"{fast / masks * 1e6:,.0f} µs a mask against {slow / masks * 1e3:,.0f} ms, or {slow / fast:,.0f}x"
    )


def step_times(players: int, bot: str, steps: int, seed: int) -> str:
    rules, seconds = ManipulationRules(players), []
    Game(rules).play("draw stock")  # Loads the kernels.
    player = HouseBot(bot, rules, seed)
    while len(seconds) < steps:
        game = Game(rules, seed := seed + 1)
        while not game.is_over and len(seconds) < steps:
            action, start = player.act(game), time.thread_time()
            game.play(action)
            seconds.append(time.thread_time() - start)
    mean, most, slowest = np.mean(seconds) * 1e6, np.percentile(seconds, 99.9) * 1e3, max(seconds) * 1e3
    return (
        f"{steps:,} steps of {bot} at {players} players: mean {mean:,.0f} µs, "
        f"one in 1,000 over {most:.1f} ms, slowest {slowest:.1f} ms"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=10, help="to compare at each table size")
    parser.add_argument("--steps", type=int, default=100_000, help="to time for each row")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for size in range(2, 6) if arguments.hands else ():
        print(agreement(size, arguments.hands, arguments.seed), flush=True)
    for size, name in ((2, "random"), (5, "random"), (2, "expert"), (5, "expert")) if arguments.steps else ():
        print(step_times(size, name, arguments.steps, arguments.seed), flush=True)
