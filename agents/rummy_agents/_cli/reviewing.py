"""`rummy review`."""

from pathlib import Path
from typing import Annotated

import typer

import rummy_agents
from rummy_agents._cli.options import JsonOption, SeedOption, print_message, print_result, working
from rummy_env.render._saving import checked_output

app = typer.Typer()


@app.command()
def review(
    record: Annotated[Path, typer.Argument(help="The .json file of a record or a saved game.")],
    reviewer: Annotated[
        str | None,
        typer.Argument(help="The agent that judges the moves; by default the game's strongest."),
    ] = None,
    seat: Annotated[int | None, typer.Option(help="Review only this seat's moves.")] = None,
    hand: Annotated[
        int | None, typer.Option(help="Review only this hand of a match, counted from 1.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a replay page with the mistakes marked.")
    ] = None,
    every: Annotated[
        bool,
        typer.Option(
            "--all", help="List every turn where the reviewer differs, not only the clear mistakes."
        ),
    ] = False,
    effort: Annotated[
        float,
        typer.Option(
            help="Multiplies the number of rollouts, from 0.001 to 1,000. Four times as many halve the noise."
        ),
    ] = 1.0,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Find the clear mistakes in a record, and what each cost in points."""
    episode = rummy_agents.replay(record, show=None)
    if out is not None:
        checked_output(out, [".html"])
    with working(as_json):
        result = rummy_agents.review(
            episode, reviewer, seat=seat, hand=hand, seed=seed, effort=effort, progress=True
        )
    print_result(result if as_json else result.text(every), as_json)
    if out is not None:
        episode.review = result
        episode.save(out)
        print_message(f"Wrote {out}")
