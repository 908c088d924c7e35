"""`rummy watch`, `replay`, `play` and `advise`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import rummy_agents
from rummy_agents._cli.options import (
    GameOption,
    RulesOption,
    SampleOption,
    SeedOption,
    parse_rules,
    print_message,
    print_result,
    working,
)
from rummy_env._support.checks import require
from rummy_env.games import spec_of

app = typer.Typer()

_AGENT = "a name, run folder, weights file, .zip, module:attribute or file.py:attribute"
_SEATS = "The last one fills any seats that are left."

Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a .gif, .mp4, .html or .json file.")]
Seat = Annotated[
    int | None, typer.Option(help="Show only what this seat sees. By default, all cards are shown.")
]
Speed = Annotated[float, typer.Option(help="How many moves are shown each second, from 0.1 to 25.")]
Terminal = Annotated[bool, typer.Option("--terminal", help="Show the game as text in the terminal.")]


@app.command()
def watch(
    agents: Annotated[list[str], typer.Argument(help=f"One for each seat: {_AGENT}. {_SEATS}")],
    game: GameOption = None,
    rules: RulesOption = None,
    seed: SeedOption = 0,
    out: Out = None,
    seat: Seat = None,
    speed: Speed = 1.5,
    terminal: Terminal = False,
    sample: SampleOption = False,
) -> None:
    """Show an episode among agents, in a window, the terminal or a file."""
    with working():
        table = parse_rules(game, rules, agents, **_table_size(len(agents)))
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
    _print_saved(out)


@app.command()
def replay(
    record: Annotated[Path, typer.Argument(help="The .json file of a record or a saved game.")],
    out: Out = None,
    seat: Seat = None,
    speed: Speed = 1.5,
    terminal: Terminal = False,
) -> None:
    """Show a record, in a window, the terminal or a file."""
    show = "terminal" if terminal else "auto"
    rummy_agents.replay(record, out, seat=seat, speed=speed, show=show, progress=True)
    _print_saved(out)


@app.command()
def play(
    opponents: Annotated[
        list[str] | None,
        typer.Argument(help=f"One for each other seat: {_AGENT}. {_SEATS} By default, the strongest."),
    ] = None,
    game: GameOption = None,
    rules: RulesOption = None,
    seed: Annotated[
        int | None, typer.Option(help="Chooses the deals; by default they are new each time.")
    ] = None,
    seat: Annotated[int, typer.Option(help="Your seat. Seat 0 starts.")] = 0,
    hint: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="The agent that gives hints; by default the game's strongest."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Save the record of the game after each move.")
    ] = None,
    terminal: Terminal = False,
    port: Annotated[int, typer.Option(help="The port of the page; 0 picks a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Whether to open the page in your browser.")] = True,
    speed: Speed = 1.5,
) -> None:
    """Play against agents, in the browser or the terminal."""
    rummy_agents.play(
        *opponents or (),
        rules=parse_rules(game, rules, opponents or (), **_table_size(len(opponents or ()) + 1)),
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
    hand: Annotated[
        str | None, typer.Option(metavar="CARDS", help="Your cards, as in '7c 8c Kd'. You are seat 0.")
    ] = None,
    discards: Annotated[
        str | None, typer.Option(metavar="CARDS", help="The discard pile, with the top card last.")
    ] = None,
    melds: Annotated[
        list[str] | None,
        typer.Option(
            "--meld",
            metavar="SEAT:CARDS",
            help="A meld on the table and its owner, as in '1:4c 5c 6c'. Repeat for more.",
        ),
    ] = None,
    others: Annotated[
        list[int] | None,
        typer.Option(
            "--other", metavar="N", help="How many cards an opponent holds. Repeat for each opponent."
        ),
    ] = None,
    drew: Annotated[
        str | None, typer.Option(metavar="CARD", help="The card that you have just drawn from the stock.")
    ] = None,
    moves: Annotated[
        list[str] | None,
        typer.Option(
            "--then",
            metavar="MOVE",
            help="A move that you have made in this turn, such as 'draw discard'. Repeat for more.",
        ),
    ] = None,
    game: GameOption = None,
    rules: RulesOption = None,
    seed: SeedOption = 0,
) -> None:
    """Rank the moves of a typed position. It asks for the hand and the discards if they are left out."""
    from rummy_agents._viewing.advice import typed_position

    table = parse_rules(game, rules, [agent], players=len(others) + 1 if others else 2)
    hand = _ask("--hand", "Your hand, as in 7c 8c Kd") if hand is None else hand
    if discards is None and spec_of(table).has_discard_pile:
        discards = _ask("--discards", "The discards, top card last")
    position = typed_position(table, hand, discards or "", melds or (), others or (), drew, moves or ())
    with working():
        advice = rummy_agents.advise(position, agent, seed)
    print_result(advice, as_json=False)


def _table_size(seated: int) -> dict[str, int]:
    """Two fit any table, so an agent's own rules may keep their size."""
    return {"players": seated} if seated > 2 else {}


def _ask(option: str, question: str) -> str:
    if sys.stdin.isatty():
        print(f"{question}: ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline(1000)
    require(line, f"The position needs {option}")
    return line


def _print_saved(out: Path | None) -> None:
    if out is not None:
        print_message(f"Wrote {out}")
