"""Threads that run one kernel over one batch, each taking some rows at a time until none is left.

So no thread waits for another to wake, and a slow thread takes fewer rows. The caller works from the
front and its helpers from the back, so that most tables stay in one core's cache from call to call.
"""

import numpy as np
from numpy.typing import NDArray

from rummy_env.engine.compiling import compiled
from rummy_env.engine.machine import add_atomically

Counts = NDArray[np.int64]  # How many rows are taken, done, and taken from each end.
TAKEN, DONE, FRONT, BACK = range(4)
Progress = tuple[Counts, int, Counts]  # With this thread's end, and a bell that callers ring as they start.

ROWS_AT_ONCE = 64
_SPINS = 10_000  # About as long as another thread needs for its last rows, and less than a sleep would be.
_LINGERING_SPINS = 100_000  # Some hundreds of microseconds.


def new_counts() -> Counts:
    return np.zeros(4, np.int64)


@compiled
def take_rows(progress: Progress, size: int, finished: int) -> range:
    """Report the rows that this thread has just finished, and take its next ones: none, at the end."""
    counts, end, bell = progress
    if end == FRONT and not finished:
        add_atomically(bell, 0, 1)
    add_atomically(counts, DONE, finished)
    # Cores are slow to pass the counts to each other, so the shares start large and shrink towards the end.
    wanted = max(ROWS_AT_ONCE, min(size >> 3, (size - counts[TAKEN]) >> 2))
    rows = max(0, min(wanted, size - add_atomically(counts, TAKEN, wanted)))
    gone = add_atomically(counts, end, rows)
    first = gone if end == FRONT else size - gone - rows
    return range(first, first + rows)


@compiled
def all_done(progress: Progress, size: int) -> bool:
    """Whether every row is done, or is after a short wait."""
    counts, end, bell = progress
    if end == BACK:
        _linger(bell)
    spins = 0
    while spins < _SPINS and add_atomically(counts, DONE, 0) < size:
        spins += 1
    return spins < _SPINS


@compiled
def _linger(bell: Counts) -> None:
    """Stay until the caller is in its next kernel. Any sooner, a helper would sleep for want of the GIL."""
    rung = add_atomically(bell, 0, 0)
    for _ in range(_LINGERING_SPINS):
        if add_atomically(bell, 0, 0) != rung:
            break
