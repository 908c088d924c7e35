"""Running a kernel on several threads. Plain threads, since they survive a fork; OpenMP does not."""

import functools
import os
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from rummy_env._jit.row_claims import BACK, FRONT, Counts, new_counts

MAX_THREADS = 256
_CALLS_WITHOUT_HELPERS = new_counts()  # Nobody reads it.


class _Job:
    def __init__(self, work: Callable[[int], bool]) -> None:
        self.work = work
        self.failure: Exception | None = None

    def help(self) -> None:
        try:
            self.work(BACK)
        except Exception as failure:
            self.failure = failure

    def finish(self) -> None:
        while not self.work(FRONT):
            if self.failure:
                raise self.failure
            time.sleep(1e-5)  # A helper has lost its processor in the middle of its rows.
        self.work = lambda end: True  # A helper that wakes too late has nothing to do, and keeps no arrays.


def run_shared(kernel: Callable[..., bool], threads: int, *arguments: Any) -> None:
    """Call a kernel that takes its rows as `row_claims.py` says, here and in `threads` - 1 helpers."""
    counts = new_counts()
    if threads == 1 or not getattr(kernel, "overloads", True):  # Only the caller may compile.
        kernel((counts, FRONT, _CALLS_WITHOUT_HELPERS), *arguments)
        return
    jobs, calls = _helpers(os.getpid()).at_least(threads - 1)
    job = _Job(lambda end: kernel((counts, end, calls), *arguments))
    try:
        for _ in range(threads - 1):
            jobs.put(job)
        job.finish()
    except KeyboardInterrupt:
        job.finish()  # No helper may go on writing once the caller has the tables again.
        raise


class _Helpers:
    """A queue, and the threads that serve it for all batches. An executor would hold the GIL for longer."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self._calls, self._count = new_counts(), 0

    def at_least(self, count: int) -> tuple[SimpleQueue[_Job], Counts]:
        while self._count < count:
            self._count += 1
            threading.Thread(target=_serve, args=(self._jobs,), name="rummy-env", daemon=True).start()
        return self._jobs, self._calls


@functools.cache
def _helpers(process: int) -> _Helpers:
    """A forked process has none of its parent's threads, so each process has helpers of its own."""
    return _Helpers()


def _serve(jobs: SimpleQueue[_Job]) -> None:
    while True:
        jobs.get().help()
