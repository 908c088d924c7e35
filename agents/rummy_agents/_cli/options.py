"""Options that several commands take."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import Annotated, Any

import typer

from rummy_agents._support.yaml import parse_setting
from rummy_env import InputError
from rummy_env._support.checks import one_of, printable, require
from rummy_env.games import GAMES, spelled_options
from rummy_env.rules import BaseRules

GameOption = Annotated[
    str | None, typer.Option("--game", metavar="NAME", help=f"The game: one of {', '.join(GAMES)}.")
]
RulesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--rules", metavar="KEY=VALUE", help="Set an option of the rules, as in players=4. Repeat for more."
    ),
]
AgentArgument = Annotated[
    str,
    typer.Argument(
        help="A name such as expert, a run folder, a weights file, a MaskablePPO .zip, module:attribute, "
        "file.py:attribute, or a mixture such as '{expert: 3, greedy: 1}'."
    ),
]
SampleOption = Annotated[
    bool,
    typer.Option(
        "--sample",
        help="Let learned agents sample from their probabilities, instead of taking their best move.",
    ),
]
MoveLimitOption = Annotated[
    float,
    typer.Option(
        metavar="SECONDS",
        help="The time that an agent's code has to load, and to give each answer; inf for no limit.",
    ),
]
SeedOption = Annotated[
    int, typer.Option(help="Fixes every random choice. The same seed gives the same result.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def rule_options(game: str | None, settings: Sequence[str] | None) -> dict[str, Any]:
    """What `--game` and `--rules` say, as arguments of `make_rules`."""
    options: dict[str, Any] = {}
    for key, value in map(parse_setting, settings or ()):
        options |= spelled_options({key: value})
    if game is not None:
        game, other = one_of("game", game, GAMES), one_of("game", options.get("game", game), GAMES)
        require(game == other, f"--game {game} and --rules game={other} disagree")
        options["game"] = game
    return options


def parse_rules(
    game: str | None, settings: Sequence[str] | None, agents: Sequence[Any] = (), **defaults: Any
) -> BaseRules:
    """With no game given, the rules start from those of the agents' weights."""
    from rummy_agents._players.loading import rules_or_own

    return rules_or_own(None, agents, **defaults | rule_options(game, settings))


def print_result(result: Any, as_json: bool) -> None:
    text = json.dumps(result.to_dict(), indent=2) if as_json else str(result)
    print(*map(printable, text.split("\n")), sep="\n")


def print_message(text: str) -> None:
    """One line on standard error. It may quote a user's name, path or exception."""
    print(printable(" ".join(text.splitlines())), file=sys.stderr)


@contextmanager
def working(as_json: bool = False) -> Iterator[None]:
    """Around a command's work. If that fails or is stopped, whatever result it has is still printed."""
    try:
        with _output_aside(as_json):
            yield
    except (InputError, OSError, KeyboardInterrupt) as error:
        if (result := getattr(error, "result", None)) is not None:
            print_result(result, as_json)
        if isinstance(error, KeyboardInterrupt):
            print_message(f"rummy: {with_notes('Stopped', error)}")
        raise


@contextmanager
def _output_aside(strictly: bool) -> Iterator[None]:
    """What the user's code prints goes to standard error; if `strictly`, so does what its processes print."""
    with ExitStack() as undo:
        undo.enter_context(redirect_stdout(sys.stderr))
        with suppress(OSError):
            if strictly:
                undo.callback(os.close, saved := os.dup(1))
                undo.callback(os.dup2, saved, 1)
                os.dup2(2, 1)
        yield


def with_notes(message: str, error: BaseException) -> str:
    """A note on an error says what was kept, and how to go on."""
    for note in getattr(error, "__notes__", ()):
        message = f"{message.rstrip('.')}. {note}"
    return message
