"""Threads that run one kernel over one batch, each taking some rows at a time until none is left.

So no thread waits for another to wake, and a slow thread takes fewer rows. The caller works from the
front and its helpers from the back, so that most tables stay in one core's cache from call to call.
"""

import numpy as np
from numpy.typing import NDArray

from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import add_atomically

Counts = NDArray[np.int64]  # How many rows are taken, done, and taken from each end.
TAKEN, DONE, FRONT, BACK = range(4)
Progress = tuple[Counts, int, Counts]  # The counts, this thread's end, and how many calls have started.

ROWS_AT_ONCE = 64
_SPINS = 10_000  # About as long as another thread needs for its last rows, and less than a sleep would be.
_SPINS_BETWEEN_CALLS = 100_000  # Some hundreds of microseconds.


def new_counts() -> Counts:
    return np.zeros(4, np.int64)


@compiled
def take_rows(progress: Progress, size: int, finished: int) -> range:
    """Report the rows that this thread has just finished, and take its next ones: none, at the end."""
    counts, end, calls = progress
    if end == FRONT and not finished:
        add_atomically(calls, 0, 1)
    add_atomically(counts, DONE, finished)
    # A write to the shared counts is slow, so the shares start large and shrink towards the end.
    wanted = max(ROWS_AT_ONCE, min(size >> 3, (size - counts[TAKEN]) >> 2))
    rows = max(0, min(wanted, size - add_atomically(counts, TAKEN, wanted)))
    gone = add_atomically(counts, end, rows)
    first = gone if end == FRONT else size - gone - rows
    return range(first, first + rows)


@compiled
def all_done(progress: Progress, size: int) -> bool:
    """Whether every row is done, or is after a short wait."""
    counts, end, calls = progress
    if end == BACK:
        _wait_for_next_call(calls)
    spins = 0
    while spins < _SPINS and add_atomically(counts, DONE, 0) < size:
        spins += 1
    return spins < _SPINS


@compiled
def _wait_for_next_call(calls: Counts) -> None:
    """Spin until the caller has started its next kernel, and so has released the GIL.

    A helper needs the GIL to fetch its next job. If it asked any sooner, the system would put it to sleep,
    and waking it takes longer than a step.
    """
    started = add_atomically(calls, 0, 0)
    for _ in range(_SPINS_BETWEEN_CALLS):
        if add_atomically(calls, 0, 0) != started:
            break
