"""The tables of docs/results/agents.md: `python -m benchmarks.strength champion`, and so on."""

import time
from typing import Any

import typer

from rummy_agents import evaluate, load
from rummy_env import Game, make_rules

SEED = 2027  # Kept for these tables: no setting or checkpoint is chosen on it.
STYLES = tuple(f"benchmarks.styles:{name}" for name in ("staller", "miser", "gambler"))
MATCH = {"target_score": 150}
OPTIONS = ("ace_high", "must_discard", "one_meld_per_turn", "meld_before_layoff")

app = typer.Typer(add_completion=False)


def row(agent: str, opponent: str, deals: int, **options: Any) -> None:
    result = evaluate(agent, opponent, make_rules(**options), deals, SEED)
    options.pop("game", None)
    rules = ", ".join(f"`{option}={value}`" for option, value in options.items()) or "default"
    points = "{:+.1f} ({:+.1f} to {:+.1f})".format(result.points_per_hand, *result.ci95)
    cells = [f"`{agent}`", f"`{opponent.rpartition(':')[2]}`", rules, f"{result.hands:,}", points]
    cells += [f"{result.win_rate:.1%}", f"{result.blocked_rate:.1%}"]
    if result.match_win_rate_ci95:
        cells.append("{:.1%} ({:.1%} to {:.1%})".format(result.match_win_rate, *result.match_win_rate_ci95))
    print(f"| {' | '.join(cells)} |", flush=True)


@app.command()
def champion(agent: str = "champion", deals: int = 20_000) -> None:
    for opponent in ("champion-v0", "expert", "greedy", "prompt", "holder", "timed"):
        row(agent, opponent, deals)
    for style in STYLES:
        row(agent, style, deals // 20)


@app.command()
def options(opponent: str, agent: str = "champion", deals: int = 5000) -> None:
    row(agent, opponent, deals // 2, **MATCH)
    for players in range(3, 7):
        row(agent, opponent, deals // 2, players=players)
    for changed in (*({option: True} for option in OPTIONS), {"recycle": "turn"}):
        row(agent, opponent, deals, **changed)


@app.command()
def gin(agent: str = "champion", deals: int = 5000) -> None:
    for opponent in ("expert", "champion-v0", "greedy"):
        row(agent, opponent, deals, game="gin")
    for opponent in ("expert", "champion-v0"):
        row(agent, opponent, deals // 3, game="gin", target_score=100)
    row(agent, "expert", deals // 10, game="gin", oklahoma=True, spades_double=True, target_score=150)
    row(agent, "expert", deals // 20, game="gin", hollywood=True, target_score=100)
    row(agent, "expert", deals // 5, game="gin", knock_limit=0)


@app.command()
def manipulation(agent: str = "champion", deals: int = 2000) -> None:
    for player in (agent, "expert"):
        for opponent in ("expert-v0", "greedy"):
            row(player, opponent, deals // 2, game="manipulation")
    row("expert-v0", "greedy", deals // 2, game="manipulation")
    row(agent, "expert", deals, game="manipulation")
    for players in (3, 4, 5):
        row(agent, "expert", deals // 4, game="manipulation", players=players)
        row("expert", "expert-v0", deals // 10, game="manipulation", players=players)


@app.command()
def search(deals: int = 600) -> None:
    player, moves, seconds = load("search"), 0, 0.0
    player.act(Game(seed=SEED))  # It compiles, or loads its compiled code.
    for seed in range(5):
        game = Game(seed=SEED + seed)
        while not game.is_over:
            began = time.process_time()
            action = player.act(game)
            moves, seconds = moves + 1, seconds + time.process_time() - began
            game.play(action)
    print(f"{1000 * seconds / moves:.0f} ms a move, over {moves} moves", flush=True)
    row("search", "expert", deals)


if __name__ == "__main__":
    app()
