"""The `rummy` command. Results go to standard output, and all else to standard error."""

import hashlib
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from rummy_agents._cli import benchmarking, evaluating, reviewing, training, viewing
from rummy_agents._cli.options import print_message, with_notes
from rummy_agents._support.generators import seeded_generators
from rummy_agents._support.memory import is_out_of_memory
from rummy_agents._support.signals import signals_as_ctrl_c
from rummy_env import __version__
from rummy_env._support.checks import InputError, MissingExtraError
from rummy_env._support.files import write_atomically
from rummy_env.players import PlayerError

_INTERRUPTED = 130

app = typer.Typer(help="Train, evaluate and watch Rummy agents.", add_completion=False, rich_markup_mode=None)
for _commands in (training, evaluating, benchmarking, viewing, reviewing):
    app.add_typer(_commands.app)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"rummy-env {__version__}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version, and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A user's mistake gets one line and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name may not fit the console's code page.
    arguments = [_with_home(word) for word in (sys.argv[1:] if arguments is None else arguments)]
    with warnings.catch_warnings(), signals_as_ctrl_c() as received, seeded_generators(0):
        warnings.showwarning = _show_warning
        try:
            status = app(arguments or ["--help"], prog_name="rummy", standalone_mode=False)
        except typer.Abort:
            status = _INTERRUPTED
        except Exception as error:
            if (cause := _cause(error)) is None:
                raise
            print_message(f"rummy: {with_notes(cause, error)}")
            status = 2
    if received and status == _INTERRUPTED:
        status = 128 + received[0]
    sys.exit(status if isinstance(status, int) else 0)


def _cause(error: Exception) -> str | None:
    """What went wrong, unless it is a fault of our own."""
    if isinstance(error, PlayerError):
        return _with_saved_position(error)
    if isinstance(error, InputError | MissingExtraError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror}: {error.filename}" if error.filename else str(error)
    if is_out_of_memory(error):
        return f"Out of memory ({str(error) or 'no size given'}). Use fewer tables, or a smaller network"
    return error.format_message() if hasattr(error, "format_message") else None  # Typer's usage errors.


def _with_home(word: str) -> str:
    """Shells leave the `~` of `--out=~/run` as it is, and those of Windows leave every `~`."""
    home = os.path.expanduser("~")  # noqa: PTH111 - unlike Path.home(), it never raises
    return re.sub(r"^(--[\w-]+=)?~(?=[/\\])", lambda found: (found[1] or "") + home, word)


def _with_saved_position(error: PlayerError) -> str:
    """The file is named after its content, so it takes the place of no other."""
    if error.game is None:
        return str(error)
    text, problem = error.game.to_json(), str(error).rstrip(".")
    name = f"position-{hashlib.sha256(text.encode()).hexdigest()[:8]}.json"
    try:
        write_atomically(name, text)
    except OSError as failure:
        return f"{problem}. The position could not be saved in {name}: {failure.strerror}"
    return f"{problem}. The position is saved in {name}, for Game.from_json"


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print_message(f"rummy: warning: {message}")
