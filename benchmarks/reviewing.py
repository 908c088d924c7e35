"""How long a review takes, and whose moves it marks: `python -m benchmarks.reviewing [GAME...]`."""

import sys
import time

import rummy_agents
from rummy_agents._players.loading import strongest
from rummy_agents._support.text_tables import markdown
from rummy_env import make_rules
from rummy_env.rules import BaseRules

HANDS = {"rummy": 6, "gin": 6, "manipulation": 2}
TABLES = {"rummy": (2, 6), "gin": (2,), "manipulation": (2, 5)}


def row(rules: BaseRules) -> list[str]:
    """The reviewer draws its moves in the even seats, and `greedy` and `random` take turns in the others."""
    reviewer, seconds, verdicts, borne_out = strongest(rules), [], [], 0
    for seed in range(HANDS[rules.game]):
        seats = [("greedy", "random")[seed % 2] if seat % 2 else reviewer for seat in range(rules.players)]
        record = rummy_agents.watch(seats, rules=rules, seed=seed, sample=True, show=None)
        if seed == 0:
            rummy_agents.review(record, effort=0.001)  # This loads the kernels.
        start = time.process_time()
        review = rummy_agents.review(record)
        seconds.append(time.process_time() - start)
        print(f"{rules.game}, {rules.players}: {seconds[-1]:.1f} s", file=sys.stderr)
        verdicts += [(seats[verdict.seat], verdict.mistake) for verdict in review.moves]
        marked = {verdict.move for verdict in review.mistakes}
        for seat in {verdict.seat for verdict in review.mistakes}:
            again = rummy_agents.review(record, seat=seat, seed=1).moves
            borne_out += sum(verdict.move in marked and verdict.cost > 0 for verdict in again)
    marks = [[mark for name, mark in verdicts if name == player] for player in (reviewer, "greedy", "random")]
    return [
        f"{rules.game}, {rules.players}",
        review.reviewer,
        f"{sum(seconds) / len(seconds):.1f} ({max(seconds):.1f})",
        *(f"{sum(own)} of {len(own)}" for own in marks),
        f"{borne_out} of {sum(map(sum, marks))}",
    ]


if __name__ == "__main__":
    table = [
        ["Game, players", "Reviewer", "CPU seconds (most)", "Own moves", "greedy's", "random's", "Borne out"]
    ]
    table += [row(make_rules(game=game, players=n)) for game in sys.argv[1:] or TABLES for n in TABLES[game]]
    print(markdown(table))
