"""Running a kernel on several threads. Plain threads, since they survive a fork; OpenMP does not."""

import functools
import os
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from rummy_env.engine.sharing import new_progress

MAX_THREADS = 256

Job = tuple[Callable[[], bool], list[Exception]]


def run_shared(kernel: Callable[..., bool], threads: int, *arguments: Any) -> None:
    """Call a kernel that takes its rows as `engine/sharing.py` says, here and in `threads` - 1 helpers.

    Nobody waits for a helper that wakes too late: it finds no rows left, and touches nothing.
    """
    work = functools.partial(kernel, new_progress(), *arguments)
    if threads == 1 or not getattr(kernel, "overloads", True):  # A helper never holds the compiler's lock.
        work()
        return
    failures: list[Exception] = []
    try:
        for _ in range(threads - 1):
            _helpers(os.getpid(), threads - 1).put((work, failures))
        _finish(work, failures)
    except KeyboardInterrupt:
        _finish(work, failures)  # No helper may go on writing once the caller has the tables again.
        raise


def _finish(work: Callable[[], bool], failures: list[Exception]) -> None:
    while not work():
        if failures:
            raise failures[0]
        time.sleep(1e-5)  # A helper has lost its processor in the middle of its rows.


@functools.cache
def _helpers(process: int, count: int) -> SimpleQueue[Job]:
    """A queue, and threads that serve it. An executor would hold the GIL ten times as long for a job."""
    jobs: SimpleQueue[Job] = SimpleQueue()
    for _ in range(count):
        threading.Thread(target=_serve, args=(jobs,), name="rummy-env", daemon=True).start()
    return jobs


def _serve(jobs: SimpleQueue[Job]) -> None:
    while True:
        _help(*jobs.get())  # In a call of its own, so that an idle thread keeps no arrays alive.


def _help(work: Callable[[], bool], failures: list[Exception]) -> None:
    try:
        work()
    except Exception as failure:
        failures.append(failure)
