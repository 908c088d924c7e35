"""Threads that run one kernel over one batch, each taking a few rows at a time until none is left.

So no thread waits for another to wake, and a slow thread takes fewer rows.
"""

import numpy as np
from numpy.typing import NDArray

from rummy_env.engine.compiling import compiled
from rummy_env.engine.machine import add_atomically

Progress = NDArray[np.int64]  # How many rows are taken, and how many are done.
TAKEN, DONE = range(2)

ROWS_AT_ONCE = 64
_SPINS = 10_000  # About as long as another thread needs for its last rows, and less than a sleep would be.


def new_progress() -> Progress:
    return np.zeros(2, np.int64)


@compiled
def take_rows(progress: Progress, size: int, finished: int) -> range:
    """Report the rows that this thread has just finished, and take its next ones: none, at the end."""
    add_atomically(progress, DONE, finished)
    first = add_atomically(progress, TAKEN, ROWS_AT_ONCE)
    return range(first, min(first + ROWS_AT_ONCE, size))


@compiled
def all_done(progress: Progress, size: int) -> bool:
    """Whether every row is done, or is after a short wait."""
    spins = 0
    while spins < _SPINS and add_atomically(progress, DONE, 0) < size:
        spins += 1
    return spins < _SPINS
