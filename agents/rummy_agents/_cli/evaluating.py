"""`rummy eval`."""

import json
from typing import Annotated

import typer

import rummy_agents
from rummy_agents._cli.options import RulesOption, parse_rules

app = typer.Typer()


@app.command("eval")
def evaluate(
    agent: Annotated[str, typer.Argument(help="A name, run folder, weights file, .zip or module:attribute.")],
    opponent: Annotated[str, typer.Argument(help="The same, for every other seat.")],
    deals: Annotated[int, typer.Option(help="Deals, or matches; each is played from every seat.")] = 2000,
    rules: RulesOption = None,
    seed: int = 0,
    sample: Annotated[bool, typer.Option("--sample", help="Learned agents draw their moves.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score an agent on duplicate deals, with intervals."""
    result = rummy_agents.evaluate(
        agent, opponent, parse_rules(rules), deals, seed, sample=sample, progress=True
    )
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)
