"""Threads, memory and devices."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from rummy_env._support.checks import InputError

_lock, _limits, _runs = threading.Lock(), ExitStack(), 0


@contextmanager
def limited_threads(threads: int) -> Iterator[None]:
    """Sums depend on the number of threads, and NumPy's and torch's pools would fight over the cores.

    NumPy's limit holds for the whole process, so of several runs the first sets it and the last lifts it.
    """
    global _runs
    with _lock:
        before = torch.get_num_threads()
        if _runs == 0:
            _limits.enter_context(threadpool_limits(1, "blas"))
            _limits.callback(torch.set_num_threads, before)
        _runs += 1
        use_threads(threads)
    try:
        yield
    finally:
        with _lock:
            torch.set_num_threads(before)
            _runs -= 1
            if _runs == 0:
                _limits.close()


def use_threads(threads: int) -> None:
    """For the calling thread. At a thread's first use, torch gives it the number that any other set last."""
    torch.get_num_threads()
    torch.set_num_threads(threads)


def keep_freed_memory() -> None:
    """Spare each minibatch the page faults of fresh tensors.

    glibc hands freed memory back to the system until it has seen a block as large as this one freed.
    """
    np.empty(31 << 20, np.uint8)


def usable_device(name: str) -> torch.device:
    try:
        return torch.zeros(1, device=name).cpu().new_zeros(1, device=name).device
    except Exception as error:
        raise InputError(f"The device {name!r} cannot be used: {str(error).splitlines()[0][:200]}") from None
