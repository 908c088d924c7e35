"""Tune the weights of Gin's `expert`, and print them.

    python -m benchmarks.tune_gin_expert KNOCK_LIMIT [--rounds N]

A candidate meets `greedy`, the weights so far, and those weights knocking at once. No outside bot
takes part, so OpenSpiel's stays a fair test. The result belongs in a new version of the bot.
"""

import argparse
from typing import Any

import numpy as np

from benchmarks.tune_expert import DEALS, evolve
from rummy_env import GinRules
from rummy_env._engine.flow import move, start_episode
from rummy_env._engine.table import Tables
from rummy_env._games.gin.bots.expert import expert_move
from rummy_env._games.gin.bots.greedy import greedy_move
from rummy_env._games.gin.bots.styles import EXPERTS
from rummy_env.games import spec_of

# How far each weight is moved to see what it does.
STEPS = {
    **{"point": 0.12, "point_late": 0.3, "loose_card": 1.2, "low_card": 0.8, "partner": 0.12},
    **{"nearness": 8, "nearer": 25, "meld_gain": 0.5, "meld_gain_late": 1, "melding": 8, "melding_late": 16},
    **{"knocking": 9, "gin": 20, "out_point": 0.03, "out_near_discarded": 0.12, "out_near_known": 0.2},
    **{"melding_margin": 2.5, "loose_margin": 2, "draw_gain": 0.6, "draw_melding": 8},
    **{"feeds": 3, "near_known": 1.2, "near_discarded": 0.4},
    **{"open_melds": 0.25, "open_melds_late": 0.6, "open_melds_point": 0.03},
    **{"wait_for_gin": 1.5, "wait_late": 0.3, "wait_late_point": 0.04, "wait_per_known": 0.1},
}
WAITS = [name for name in STEPS if name.startswith("wait")]


def mean_worth(tables: Tables, own: Any, rivals: Any, key: int, deals: int) -> float:
    """What a hand is worth to the style `own[0]` in a game: its net points, and the box for winning it."""
    table, total = tables[0], 0
    table.key = key
    for deal in range(deals):
        start_episode(table, deal)
        seat, rival = deal % 2, deal // 2 % (len(rivals) + 1)
        while not table.over:
            if table.player != seat and rival == len(rivals):
                move(table, greedy_move(table))
            else:
                move(table, expert_move(table, own[0] if table.player == seat else rivals[rival]))
        total += table.net[seat] + table.box_bonus * (table.hands_won[seat] - table.hands_won[1 - seat])
    return total / deals


def tune(knock_limit: int, rounds: int) -> dict[str, float]:
    rules = GinRules(knock_limit=knock_limit)
    spec = spec_of(rules)
    tables, play = spec.new_tables(rules, 1), spec.kernel(mean_worth)

    def trial(candidate: Any, best: Any, key: int) -> float:
        rivals = np.concatenate([best, best])
        for name in WAITS:
            rivals[name][1] = 0
        return play(tables, candidate, rivals, key, DEALS)

    steps = STEPS if knock_limit else STEPS | dict.fromkeys(WAITS, 0)  # Nobody waits with gin in hand.
    return evolve(EXPERTS[int(knock_limit == 0)], steps, trial, rounds, knock_limit)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("knock_limit", type=int, nargs="+", help="10, or 0 for the weights of gin-only hands")
    parser.add_argument("--rounds", type=int, default=150)
    arguments = parser.parse_args()
    for limit in arguments.knock_limit:
        print(limit, tune(limit, arguments.rounds), flush=True)
