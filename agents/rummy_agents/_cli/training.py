"""`rummy train`."""

from pathlib import Path
from typing import Annotated

import typer

import rummy_agents
from rummy_agents._cli.options import working
from rummy_agents._support.yaml import parse_setting
from rummy_env._support.checks import require
from rummy_env._support.stderr import tell

app = typer.Typer()


@app.command()
def train(
    config: Annotated[
        str | None, typer.Argument(help="A YAML file, or a shipped name such as quick.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run folder; by default a new one under runs/.")
    ] = None,
    seed: int | None = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in ppo.epochs=3.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Go on with the run in this folder.")
    ] = None,
) -> None:
    """Train an agent with PPO, and print how it does against the house bots."""
    from rummy_agents._training.run.stopping import Stopped

    alone = config is None and out is None and seed is None and not settings
    require(resume is None or alone, "--resume takes nothing else: the run folder has its config and seed")
    require(resume or config, "Name a config, as in `rummy train quick`, or give --resume DIR")
    overrides = dict(map(parse_setting, settings or ()))
    with working():
        try:
            if resume is None:
                run = rummy_agents.train(config or "", out, seed, overrides, progress=True)
            else:
                run = rummy_agents.resume(resume, progress=True)
        except Stopped as stop:
            tell(str(stop))
            raise typer.Exit(128 + stop.signal) from None
    print(run)
