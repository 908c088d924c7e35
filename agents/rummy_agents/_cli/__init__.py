"""The `rummy` command. Results go to standard output, and all else to standard error."""

import hashlib
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import typer

from rummy_agents._cli import benchmarking, evaluating, training, viewing
from rummy_env._players import PlayerError
from rummy_env._support.checks import InputError, MissingExtraError
from rummy_env._support.files import write_atomically

app = typer.Typer(help="Train, evaluate and watch Rummy agents.", add_completion=False, rich_markup_mode=None)
for _commands in (training, evaluating, benchmarking, viewing):
    app.add_typer(_commands.app)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A user's mistake gets one line and exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A name may not fit the console's code page.
    arguments = [_with_home(word) for word in (sys.argv[1:] if arguments is None else arguments)]
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            status = app(arguments or ["--help"], prog_name="rummy", standalone_mode=False)
        except PlayerError as error:
            status = _refuse(_with_saved_position(error))
        except (InputError, MissingExtraError) as error:
            status = _refuse(str(error))
        except OSError as error:
            status = _refuse(f"{error.strerror}: {error.filename}" if error.filename else str(error))
        except typer.Abort:
            status = 130
        except Exception as error:
            if not hasattr(error, "format_message"):  # How Typer's own usage errors are known.
                raise
            status = _refuse(error.format_message())
    sys.exit(status if isinstance(status, int) else 0)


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


def _refuse(message: str) -> int:
    print(f"rummy: {' '.join(message.splitlines())}", file=sys.stderr)
    return 2


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"rummy: warning: {message}", file=sys.stderr)
