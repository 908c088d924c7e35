"""Play an agent against OpenSpiel's simple Gin bot, on duplicate deals.

    python -m benchmarks.gin_vs_openspiel AGENT [--deals N] [--seed N] [--best-defence]

Our rules stand, and the hand runs at both tables so that the bot sees its own game. The bot never lays
off; with --best-defence, that is done for it. This is a test: never train or tune against it.
"""

import argparse
from collections import Counter
from typing import Any

import pyspiel

from benchmarks.openspiel_gin import TwinTables, simple_bot
from rummy_agents import load
from rummy_agents._evaluation.intervals import Ratio
from rummy_env import Game, GinRules, InputError
from rummy_env._support.seeds import derive_seed
from rummy_env.actions import KNOCK
from rummy_env.players import Player, as_player

RULES = GinRules()


def play_hand(game: Game, agent: Player, seat: int, best_defence: bool, events: Counter[str]) -> None:
    twins, bot, stand_in = TwinTables(game), simple_bot(RULES, 1 - seat), load("greedy", RULES)
    mirrored, starts = True, True
    while not game.is_over:
        if mirrored and twins.theirs.is_terminal():
            events["hands that greedy finished for the bot after OpenSpiel's 50th upcard draw"] += 1
            mirrored = False
        if game.player == seat:
            action, starts = agent.move(game, starts), False
            if (
                mirrored
                and action == KNOCK
                and pyspiel.gin_rummy.KNOCK_ACTION not in twins.theirs.legal_actions()
            ):
                events["knocks that OpenSpiel misses, against which greedy defended for the bot"] += 1
                mirrored = False
            mirrored &= game.phase != "layoff" and not (best_defence and action == KNOCK)
        elif mirrored:
            action = twins.translate(bot.step(twins.theirs))
            if not game.action_mask()[action]:
                events["moves of the bot that our rules forbid, made by greedy instead"] += 1
                action, mirrored = stand_in.act(game), game.phase != "knock"
                bot = simple_bot(RULES, 1 - seat)  # The old one would go on with the knock that it planned.
        else:
            action = stand_in.act(game)
        if mirrored:
            twins.play_ours(action)
        else:
            game.play(action)


def duel(
    spec: Any, deals: int, seed: int = 0, best_defence: bool = False
) -> tuple[dict[str, Ratio], Counter[str]]:
    """The agent's figures, with intervals over deals, and how often the bot needed a stand-in."""
    agent, events = as_player(load(spec, RULES, seed), RULES), Counter[str]()
    rows = []
    for deal in range(deals):
        row: Counter[str] = Counter()
        for seat in range(2):
            game = Game(RULES, derive_seed(seed, f"outside deal {deal}"))
            play_hand(game, agent, seat, best_defence, events)
            points = game.hand_points[seat]
            tie = game.hand_points[game.player] == RULES.undercut_bonus  # The defender moves last.
            row.update(points=points, hands=1, blocked=game.is_blocked, decided=points != 0, won=points > 0)
            row.update(untied=points != 0 and not tie, won_untied=points > 0 and not tie)
        rows.append(row)

    def ratio(numerator: str, denominator: str, lowest: int = 0, highest: int = 1) -> Ratio:
        figure = Ratio(lowest, highest)
        figure.add([row[numerator] for row in rows], [row[denominator] for row in rows])
        return figure

    figures = {
        "share of decided hands won": ratio("won", "decided"),
        "the same, with equal deadwood undecided": ratio("won_untied", "untied"),
        "share of hands blocked": ratio("blocked", "hands"),
        "points a hand": ratio("points", "hands", -125, 125),
    }
    return figures, events


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", help="any spec that `rummy eval` takes")
    parser.add_argument("--deals", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--best-defence", action="store_true")
    arguments = parser.parse_args()
    if arguments.deals < 1:
        parser.error("--deals must be 1 or more")
    try:
        results, stand_ins = duel(arguments.agent, arguments.deals, arguments.seed, arguments.best_defence)
    except InputError as error:
        parser.error(str(error))
    print(f"{arguments.agent} against OpenSpiel's simple bot, {2 * arguments.deals:,} hands")
    for name, result in results.items():
        print(f"  {name:40} {result.value:7.3f}   95% interval {result.ci95[0]:.3f} to {result.ci95[1]:.3f}")
    for event, times in stand_ins.items():
        print(f"  {times:,} {event}")
