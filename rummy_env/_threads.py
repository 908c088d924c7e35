"""Running a kernel over parts of a batch at once. Plain threads, since they survive a fork; OpenMP does not."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any

MAX_THREADS = 256


@functools.cache
def _workers(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "rummy-env")  # It starts a thread only when none is idle.


def in_parts(kernel: Callable[..., Any], arrays: Sequence[Any], size: int, threads: int) -> None:
    """Call `kernel` on `threads` slices of the arrays' rows, one of them in this thread."""
    edges = [size * part // threads for part in range(threads + 1)]
    own, *others = ([array[start:stop] for array in arrays] for start, stop in pairwise(edges))
    jobs = [_workers(os.getpid()).submit(kernel, *part) for part in others]
    try:
        kernel(*own)
    finally:
        wait(jobs)
    for job in jobs:
        job.result()
