"""Progress, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from rummy_env._support.checks import printable

_SECONDS_BETWEEN_LINES = 20


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would end the program. Nobody reads the progress any more, but the work goes on."""
        self.quiet = True


@contextmanager
def progress_bar(label: str, total: int, show: bool = True, start: int = 0) -> Iterator[Callable[..., None]]:
    """Gives `update(done, note="")`. A terminal gets a bar, and a log file a line now and then."""
    console = _Console(stderr=True, markup=False, highlight=False)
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

    def update(done: float, note: str = "") -> None:
        nonlocal last_line
        note = printable(note)
        bar.update(task, completed=done, note=note)
        if show and not live and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            console.print(
                f"{label}: {int(done * 10) / 10:,.12g} of {total:,}  {note}".rstrip(), soft_wrap=True
            )

    if live:
        with bar:
            yield update
    else:
        yield update
