"""Tune the weights of `expert` by an evolution strategy, and print them.

    python -m benchmarks.tune_expert PLAYERS [--rounds N]

A candidate meets tables of `greedy`, of the sparring bots and of the weights so far. The result
belongs in a new version of the bot: a released one never changes.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np

from rummy_env import Rules
from rummy_env._engine.flow import move, start_episode
from rummy_env._engine.streams import fork
from rummy_env._engine.table import Tables
from rummy_env._games.basic.bots.counting import counting_move
from rummy_env._games.basic.bots.greedy import greedy_move
from rummy_env._games.basic.bots.styles import EXPERTS, SPARRING
from rummy_env._support.seeds import key_of
from rummy_env.games import spec_of

# How far each weight is moved to see what it does. `per_turn` is the unit of the alarm, and stays.
STEPS = {
    **{"small_out": 0.04, "big_out": 0.05, "winning_out": 0.08, "partner": 0.012, "point": 0.006},
    **{"upcard_margin": 0.15, "feeds": 0.2, "near_known": 0.06, "open_melds": 0.02, "near_refused": 0.025},
    **{"per_turn": 0, "short_hand": 5, "open_play": 3, "per_known": 1.5, "per_held_point": 0.06},
    **{"per_left_card": 0.8, "per_winning_out": 1.2, "patience": 2.5},
}
DANGERS = ("feeds", "near_known", "open_melds", "near_refused")  # Never below 0: it does not feed on purpose.
PAIRS, DEALS = 16, 400

Trial = Callable[[Any, Any, int], float]


def mean_points(tables: Tables, own: Any, rivals: Any, key: int, deals: int) -> float:
    """Net points a hand of the style `own[0]`. Deals take turns through the seats and the rivals."""
    table, total = tables[0], 0
    table.key = key
    for deal in range(deals):
        start_episode(table, deal)
        seat, rival = deal % table.players, deal // table.players % (len(rivals) + 1)
        while not table.over:
            noise = fork(key, table.moves)
            if table.player != seat and rival == len(rivals):
                move(table, greedy_move(table, noise))
            else:
                move(table, counting_move(table, own[0] if table.player == seat else rivals[rival], noise))
        total += table.net[seat]
    return total / deals


def evolve(start: Any, steps: dict[str, float], trial: Trial, rounds: int, seed: int) -> dict[str, float]:
    """Improve the style `start`. `trial(candidate, best so far, key)` scores one on the deals of a key."""
    style = start.dtype
    sizes = np.array([steps[name] for name in style.names])
    weights = np.array(start.item())
    dangers = np.isin(style.names, DANGERS)
    random = np.random.default_rng(seed)
    for done in range(rounds):
        directions = random.standard_normal((PAIRS, len(sizes)))
        scores = np.empty((PAIRS, 2))
        for pair, direction in enumerate(directions):
            key = key_of(done * PAIRS + pair, "tuning")  # Both of a pair play the same deals.
            for side, sign in enumerate((1, -1)):
                candidate = weights + sign * sizes * direction
                scores[pair, side] = trial(candidate.view(style), weights.view(style), key)
        gains = scores[:, 0] - scores[:, 1]
        weights += (1 - done / rounds) * sizes * (gains / gains.std() @ directions) / PAIRS
        weights[dangers] = weights[dangers].clip(0)
    return {name: float(f"{weight:.3g}") for name, weight in zip(style.names, weights, strict=True)}


def tune(players: int, rounds: int) -> dict[str, float]:
    rules = Rules(players=players)
    spec = spec_of(rules)
    tables, play = spec.new_tables(rules, 1), spec.kernel(mean_points)

    def trial(candidate: Any, best: Any, key: int) -> float:
        return play(tables, candidate, np.concatenate([SPARRING, best, best]), key, DEALS)

    return evolve(EXPERTS[players - 2], STEPS, trial, rounds, players)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", type=int, nargs="+")
    parser.add_argument("--rounds", type=int, default=300)
    arguments = parser.parse_args()
    for size in arguments.players:
        print(size, tune(size, arguments.rounds), flush=True)
