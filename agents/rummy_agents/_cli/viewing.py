"""`rummy watch`, `replay`, `play` and `advise`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import rummy_agents
from rummy_agents._cli.options import RulesOption, parse_rules, working
from rummy_env._support.checks import require
from rummy_env._support.stderr import tell

app = typer.Typer()

_AGENT = "a name, run folder, weights file, .zip, module:attribute or file.py:attribute"

Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a .gif, .mp4, .html or .json file.")]
Seat = Annotated[int | None, typer.Option(help="Show only what this seat sees.")]
Speed = Annotated[float, typer.Option(help="Moves a second.")]
Terminal = Annotated[bool, typer.Option("--terminal", help="Use the terminal.")]


@app.command()
def watch(
    agents: Annotated[list[str], typer.Argument(help=f"One for each seat: {_AGENT}.")],
    rules: RulesOption = None,
    seed: int = 0,
    out: Out = None,
    seat: Seat = None,
    speed: Speed = 1.5,
    terminal: Terminal = False,
    sample: Annotated[bool, typer.Option("--sample", help="Learned agents draw their moves.")] = False,
) -> None:
    """Show an episode among agents, in a window, the terminal or a file."""
    require(len(agents) > 1, f"Name an agent for each seat, as in `rummy watch {agents[0]} expert`")
    with working():
        table = parse_rules(rules, players=len(agents))
        episode = rummy_agents.watch(
            *agents,
            rules=table,
            seed=seed,
            out=out,
            seat=seat,
            speed=speed,
            show=None,
            sample=sample,
            progress=True,
        )
    if terminal or out is None:
        rummy_agents.replay(episode, seat=seat, speed=speed, show="terminal" if terminal else "auto")
    _tell_saved(out)


@app.command()
def replay(
    record: Annotated[Path, typer.Argument(help="A record, or a saved game.")],
    out: Out = None,
    seat: Seat = None,
    speed: Speed = 1.5,
    terminal: Terminal = False,
) -> None:
    """Show a record, in a window, the terminal or a file."""
    show = "terminal" if terminal else "auto"
    rummy_agents.replay(record, out, seat=seat, speed=speed, show=show, progress=True)
    _tell_saved(out)


@app.command()
def play(
    opponents: Annotated[
        list[str] | None,
        typer.Argument(help=f"One for each other seat: {_AGENT}. By default, the game's strongest."),
    ] = None,
    rules: RulesOption = None,
    seed: Annotated[int | None, typer.Option(help="By default, a fresh deal.")] = None,
    seat: Annotated[int, typer.Option(help="Your seat. Seat 0 starts.")] = 0,
    hint: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Who gives hints. By default, the game's strongest.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.json", help="Keep a record as you play.")] = None,
    terminal: Terminal = False,
    port: Annotated[int, typer.Option(help="By default, a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    speed: Speed = 1.5,
) -> None:
    """Play against agents, in the browser or the terminal."""
    rummy_agents.play(
        *opponents or (),
        rules=parse_rules(rules, players=len(opponents) + 1 if opponents else 2),
        seed=seed,
        seat=seat,
        hint=hint,
        out=out,
        terminal=terminal,
        port=port,
        browser=browser,
        speed=speed,
    )


@app.command()
def advise(
    agent: Annotated[
        str | None, typer.Argument(help=f"Whom to ask: {_AGENT}. By default, the strongest.")
    ] = None,
    hand: Annotated[str | None, typer.Option(metavar="CARDS", help="Your cards; you are seat 0.")] = None,
    discards: Annotated[str | None, typer.Option(metavar="CARDS", help="The pile, top card last.")] = None,
    melds: Annotated[
        list[str] | None, typer.Option("--meld", metavar="SEAT:CARDS", help="A meld; repeat for more.")
    ] = None,
    others: Annotated[
        list[int] | None, typer.Option("--other", metavar="N", help="An opponent's number of cards; repeat.")
    ] = None,
    drew: Annotated[
        str | None, typer.Option(metavar="CARD", help="The card you drew from the stock.")
    ] = None,
    moves: Annotated[
        list[str] | None, typer.Option("--then", metavar="MOVE", help="A move made in this turn; repeat.")
    ] = None,
    rules: RulesOption = None,
    seed: int = 0,
) -> None:
    """Rank the moves of a typed position. It asks for the hand and the discards if they are left out."""
    from rummy_agents._viewing.advice import has_pile, typed_position

    table = parse_rules(rules, players=len(others) + 1 if others else 2)
    hand = _ask("--hand", "Your hand, as in 7c 8c Kd") if hand is None else hand
    if discards is None:
        discards = _ask("--discards", "The discards, top card last") if has_pile(table) else ""
    game = typed_position(table, hand, discards, melds or (), others or (), drew, moves or ())
    with working():
        advice = rummy_agents.advise(game, agent, seed)
    print(advice)


def _ask(option: str, question: str) -> str:
    if sys.stdin.isatty():
        print(f"{question}: ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline(1000)
    require(line, f"The position needs {option}")
    return line


def _tell_saved(out: Path | None) -> None:
    if out is not None:
        tell(f"Wrote {out}")
