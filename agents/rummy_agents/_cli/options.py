"""Options that several commands take."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import Annotated, Any

import typer

from rummy_agents._support.yaml import parse_setting
from rummy_env import InputError, make_rules
from rummy_env._support.stderr import tell
from rummy_env.rules import BaseRules, spelled_options

RulesOption = Annotated[
    list[str] | None,
    typer.Option("--rules", metavar="KEY=VALUE", help="An option of the rules; repeat for more."),
]
AgentArgument = Annotated[
    str, typer.Argument(help="A name, run folder, weights file, .zip, module:attribute or file.py:attribute.")
]
SampleOption = Annotated[bool, typer.Option("--sample", help="Learned agents draw their moves.")]
MoveLimitOption = Annotated[
    float,
    typer.Option(metavar="SECONDS", help="For an agent's own code to load, and for each answer; or inf."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def parse_rules(settings: Sequence[str] | None, **defaults: Any) -> BaseRules:
    for key, value in map(parse_setting, settings or ()):
        defaults |= spelled_options({key: value})
    return make_rules(**defaults)


def print_result(result: Any, as_json: bool) -> None:
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)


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
            tell(f"rummy: {with_notes('Stopped', error)}")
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
