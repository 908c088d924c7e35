"""`rummy eval` and `leaderboard`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import rummy_agents
from rummy_agents._cli.options import (
    AgentArgument,
    GameOption,
    JsonOption,
    MoveLimitOption,
    RulesOption,
    SampleOption,
    parse_rules,
    print_message,
    print_result,
    working,
)
from rummy_agents._jobs import MOVE_LIMIT
from rummy_env._support.checks import require

app = typer.Typer()

ForfeitOption = Annotated[
    bool,
    typer.Option(
        "--forfeit", help="If an agent makes an illegal move, it loses that hand or match, and play goes on."
    ),
]


@app.command("eval")
def evaluate(
    agent: AgentArgument,
    opponent: Annotated[
        str | None, typer.Argument(help="The agent in every other seat. It is given in the same way.")
    ] = None,
    deals: Annotated[
        int | None, typer.Option(help="How many deals, or matches under match rules; 2,000 by default.")
    ] = None,
    game: GameOption = None,
    rules: RulesOption = None,
    seed: Annotated[int | None, typer.Option(help="Chooses the deals; 0 by default.")] = None,
    task: Annotated[
        str | None,
        typer.Option(
            help="Score on a task: a name from `rummy tasks`, or a YAML file. The task sets the opponent, "
            "the rules and the deals."
        ),
    ] = None,
    rows: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write a CSV row for each deal. A stopped evaluation continues from this file.",
        ),
    ] = None,
    workers: Annotated[
        int,
        typer.Option(
            metavar="N", help="For a slow player with act(game): how many games to play at once, up to 1,024."
        ),
    ] = 1,
    worst: Annotated[
        int | None, typer.Option(metavar="N", help="Write replays of the agent's N worst hands, or matches.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder for the replays of --worst.")
    ] = None,
    sample: SampleOption = False,
    forfeit: ForfeitOption = False,
    adjust_luck: Annotated[
        bool,
        typer.Option(
            "--adjust-luck",
            help="Add a second score, with the luck of the draws taken out. Its interval is narrower.",
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Score an agent against an opponent, with 95% intervals. Each deal is played from every seat."""
    given = {
        "opponent": opponent,
        "deals": deals,
        "rules": (game or rules) and parse_rules(game, rules, [agent, opponent]),
        "seed": seed,
    }
    given = {name: value for name, value in given.items() if value is not None and value != []}
    options: dict[str, Any] = {"sample": sample, "rows": rows, "forfeit": forfeit, "progress": True}
    options |= {"workers": workers, "adjust_luck": adjust_luck, "worst": worst, "out": out}
    result: Any
    if task is not None:
        require(not given, f"The task sets the {' and '.join(given)}: leave that out, or leave out --task")
        with working(as_json):
            result = rummy_agents.evaluate_task(agent, task, **options)
    else:
        require(opponent is not None, "Name an opponent, as in `rummy eval greedy expert`, or give --task")
        with working(as_json):
            result = rummy_agents.evaluate(agent, **given, **options)  # type: ignore[arg-type]
    print_result(result, as_json)
    if out is not None:
        print_message(f"The worst are listed in {out / 'index.html'}")


@app.command()
def leaderboard(
    agents: Annotated[
        list[str],
        typer.Argument(help="Any agents that `rummy eval` takes, or patterns such as '*/bot.py:policy'."),
    ],
    task: Annotated[str, typer.Option(help="A name from `rummy tasks`, or a YAML file with your own task.")],
    out: Annotated[Path | None, typer.Option(help="The folder; by default runs/leaderboard-TASK.")] = None,
    seed: Annotated[
        int | None,
        typer.Option(help="A private seed for the deals, in place of the task's. No result shows it."),
    ] = None,
    time_limit: Annotated[
        float,
        typer.Option(
            metavar="SECONDS",
            help="The time that an agent has to play all the deals from one seat; inf for no limit.",
        ),
    ] = 600,
    move_limit: MoveLimitOption = MOVE_LIMIT,
    forfeit: ForfeitOption = False,
    sample: SampleOption = False,
    workers: Annotated[
        int | None, typer.Option(help="How many processes run at once; by default one for each core.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score many agents on a task, each in its own processes, and rank them. Run it again to resume.

    This guards against their mistakes, not against malice: their code runs with your rights.
    """
    with working(as_json):
        result = rummy_agents.leaderboard(
            agents,
            task,
            out,
            seed=seed,
            time_limit=time_limit,
            move_limit=move_limit,
            forfeit=forfeit,
            sample=sample,
            workers=workers,
            progress=True,
        )
    print_result(result, as_json)
    if result.failures:
        print_message(
            f"rummy: {len(result.failures)} failed. What each printed is under {result.path / 'agents'}"
        )
        raise typer.Exit(2)
