"""`rummy train`."""

from pathlib import Path
from typing import Annotated

import typer

import rummy_agents
from rummy_agents._cli.options import print_result, working
from rummy_agents._support.yaml import parse_setting
from rummy_env._support.checks import require

app = typer.Typer()


@app.command()
def train(
    config: Annotated[
        str | None, typer.Argument(help="A YAML file, or the name of a shipped config such as quick.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run folder; by default a new one under runs/.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The seed of the run, in place of the config's.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Change a key of the config, as in ppo.epochs=3. Repeat for more.",
        ),
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Continue the stopped run in this folder.")
    ] = None,
) -> None:
    """Train an agent with PPO, and print how it does against the house bots."""
    alone = config is None and out is None and seed is None and not settings
    require(
        resume is None or alone, "Give --resume alone: the run folder already has the config and the seed"
    )
    require(resume or config, "Name a config, as in `rummy train quick`, or give --resume DIR")
    overrides = dict(map(parse_setting, settings or ()))
    with working():
        if resume is None:
            run = rummy_agents.train(config or "", out, seed, overrides, progress=True)
        else:
            run = rummy_agents.resume(resume, progress=True)
    print_result(run, as_json=False)
