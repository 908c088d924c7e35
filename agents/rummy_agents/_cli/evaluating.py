"""`rummy eval` and `leaderboard`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import rummy_agents
from rummy_agents._cli.options import (
    AgentArgument,
    JsonOption,
    MoveLimitOption,
    RulesOption,
    SampleOption,
    parse_rules,
    print_result,
    working,
)
from rummy_agents._support.clock import MOVE_LIMIT
from rummy_env._support.checks import require
from rummy_env._support.stderr import tell

app = typer.Typer()

ForfeitOption = Annotated[
    bool, typer.Option("--forfeit", help="An agent's illegal move loses its hand or match, and is counted.")
]


@app.command("eval")
def evaluate(
    agent: AgentArgument,
    opponent: Annotated[str | None, typer.Argument(help="The same, for every other seat.")] = None,
    deals: Annotated[
        int | None, typer.Option(help="Deals, or matches, each played from every seat; 2,000 by default.")
    ] = None,
    rules: RulesOption = None,
    seed: Annotated[int | None, typer.Option(help="0 by default.")] = None,
    task: Annotated[
        str | None, typer.Option(help="One of `rummy tasks` or a YAML file, with no opponent.")
    ] = None,
    rows: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a CSV row for each deal.")] = None,
    worst: Annotated[
        int | None, typer.Option(metavar="N", help="Write replays of the agent's N worst hands, or matches.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder for those.")] = None,
    sample: SampleOption = False,
    forfeit: ForfeitOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score an agent on duplicate deals, with intervals."""
    given = {"opponent": opponent, "deals": deals, "rules": rules and parse_rules(rules), "seed": seed}
    given = {name: value for name, value in given.items() if value is not None and value != []}
    options: dict[str, Any] = {"sample": sample, "rows": rows, "forfeit": forfeit, "progress": True}
    options |= {"worst": worst, "out": out}
    if task is not None:
        require(not given, f"A task fixes its own {' and '.join(given)}: leave that out, or leave out --task")
        with working(as_json):
            result = rummy_agents.evaluate_task(agent, task, **options)
    else:
        require(opponent is not None, "Name an opponent, as in `rummy eval greedy expert`, or give --task")
        with working(as_json):
            result = rummy_agents.evaluate(agent, **given, **options)  # type: ignore[arg-type]
    print_result(result, as_json)
    if out is not None:
        tell(f"The worst are listed in {out / 'index.html'}")


@app.command()
def leaderboard(
    agents: Annotated[list[str], typer.Argument(help="As for eval, or patterns such as '*/bot.py:policy'.")],
    task: Annotated[str, typer.Option(help="One of `rummy tasks`, or a YAML file.")],
    out: Annotated[Path | None, typer.Option(help="The folder; by default runs/leaderboard-TASK.")] = None,
    seed: Annotated[int | None, typer.Option(help="For private deals. No result tells it.")] = None,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="For an agent to play one seat of all the deals.")
    ] = 600,
    move_limit: MoveLimitOption = MOVE_LIMIT,
    forfeit: ForfeitOption = False,
    sample: SampleOption = False,
    workers: Annotated[int | None, typer.Option(help="Processes at a time; by default one a core.")] = None,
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
        tell(f"rummy: {len(result.failures)} failed. What each printed is under {result.path / 'agents'}")
        raise typer.Exit(2)
