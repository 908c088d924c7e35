"""The `rummy` command. Results go to standard output, and all else to standard error."""

import hashlib
import io
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import typer

from rummy_agents._cli import benchmarking, evaluating, reviewing, training, viewing
from rummy_agents._cli.options import with_notes
from rummy_agents._support.generators import seeded_generators
from rummy_agents._support.memory import is_out_of_memory
from rummy_env._players import PlayerError
from rummy_env._support.checks import InputError, MissingExtraError
from rummy_env._support.files import owning, write_atomically
from rummy_env._support.stderr import SideStream, tell

_INTERRUPTED = 130

app = typer.Typer(help="Train, evaluate and watch Rummy agents.", add_completion=False, rich_markup_mode=None)
for _commands in (training, evaluating, benchmarking, viewing, reviewing):
    app.add_typer(_commands.app)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A user's mistake gets one line and exit status 2."""
    _prepare_streams()
    arguments = [_with_home(word) for word in (sys.argv[1:] if arguments is None else arguments)]
    with warnings.catch_warnings(), _signals_as_ctrl_c() as received, seeded_generators(0):
        warnings.showwarning = _show_warning
        try:
            status = app(arguments or ["--help"], prog_name="rummy", standalone_mode=False)
        except typer.Abort:
            status = _INTERRUPTED
        except Exception as error:
            if (cause := _cause(error)) is None:
                raise
            tell(f"rummy: {' '.join(with_notes(cause, error).splitlines())}")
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


def _prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A name may not fit the console's code page.
    # With no standard error at all, the next file that is opened would get its descriptor.
    sys.stderr = SideStream(sys.stderr or open(os.devnull, "w", errors="ignore"))  # noqa: PTH123, SIM115


@contextmanager
def _signals_as_ctrl_c() -> Iterator[list[int]]:
    """SIGTERM and a closed terminal clean up as Ctrl-C does. Gives a list of those that came."""
    received: list[int] = []

    def interrupt(number: int, frame: Any) -> None:
        received.append(number)
        raise KeyboardInterrupt

    with ExitStack() as handlers:
        for number in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)):
            if (
                threading.current_thread() is threading.main_thread()
                and signal.getsignal(number) is signal.SIG_DFL
            ):
                handlers.callback(signal.signal, number, signal.signal(number, interrupt))
        yield received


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
        with owning(Path()):
            write_atomically(name, text)
    except OSError as failure:
        return f"{problem}. The position could not be saved in {name}: {failure.strerror}"
    return f"{problem}. The position is saved in {name}, for Game.from_json"


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    tell(f"rummy: warning: {message}")
