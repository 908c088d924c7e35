"""`rummy eval`."""

from pathlib import Path
from typing import Annotated

import typer

import rummy_agents
from rummy_agents._cli.options import (
    AgentArgument,
    JsonOption,
    RulesOption,
    SampleOption,
    parse_rules,
    print_result,
    working,
)
from rummy_env._support.checks import require

app = typer.Typer()


@app.command("eval")
def evaluate(
    agent: AgentArgument,
    opponent: Annotated[str | None, typer.Argument(help="The same, for every other seat.")] = None,
    deals: Annotated[
        int | None, typer.Option(help="Deals, or matches, each played from every seat; 2,000 by default.")
    ] = None,
    rules: RulesOption = None,
    seed: Annotated[int | None, typer.Option(help="0 by default.")] = None,
    task: Annotated[str | None, typer.Option(help="Score on one of `rummy tasks`, with no opponent.")] = None,
    rows: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a CSV row for each deal.")] = None,
    sample: SampleOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score an agent on duplicate deals, with intervals."""
    given = {"opponent": opponent, "deals": deals, "rules": rules and parse_rules(rules), "seed": seed}
    given = {name: value for name, value in given.items() if value is not None and value != []}
    if task is not None:
        require(not given, f"A task fixes its own {' and '.join(given)}: leave that out, or leave out --task")
        with working(as_json):
            result = rummy_agents.evaluate_task(agent, task, sample=sample, rows=rows, progress=True)
    else:
        require(opponent is not None, "Name an opponent, as in `rummy eval greedy expert`, or give --task")
        with working(as_json):
            result = rummy_agents.evaluate(agent, **given, sample=sample, rows=rows, progress=True)  # type: ignore[arg-type]
    print_result(result, as_json)
