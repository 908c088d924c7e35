"""Progress, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO, cast

from rich import progress
from rich.console import Console

from rummy_env._support.stderr import SideStream

_SECONDS_BETWEEN_LINES = 20


@contextmanager
def progress_bar(label: str, total: int, show: bool = True, start: int = 0) -> Iterator[Callable[..., None]]:
    """Gives `update(done, note="")`. A terminal gets a bar, and a log file a line now and then."""
    console = Console(file=cast(TextIO, SideStream(sys.stderr)), markup=False, highlight=False)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
    )
    live = show and console.is_terminal
    bar = progress.Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task(label, total=total, completed=start, note="")
    last_line = time.monotonic()

    def update(done: int, note: str = "") -> None:
        nonlocal last_line
        bar.update(task, completed=done, note=note)
        if show and not live and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            console.print(f"{label}: {done:,} of {total:,}  {note}".rstrip(), soft_wrap=True)

    if live:
        with bar:
            yield update
    else:
        yield update
