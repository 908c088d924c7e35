"""Jobs, some at a time."""

import time
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple, TypeVar

import cloudpickle
import loky

from rummy_agents._jobs.process import Job, Limits, Process
from rummy_agents._jobs.worker import Ending
from rummy_env._support.checks import InputError, require, short_repr, what_and_where, whole_number
from rummy_env._support.memory import usable_memory

Key = TypeVar("Key")

MAX_WORKERS = 256

_BYTES_A_WORKER = 10**9
_SECONDS_BETWEEN_LOOKS = 0.05


class Pool(NamedTuple):
    workers: int
    limits: Limits
    start: Callable[[Job, Limits], Any] = Process  # Or another with its `poll` and `close`.

    def run(self, jobs: Iterable[tuple[Key, Job]]) -> Generator[tuple[Key, Any], None, None]:
        """Gives what each job reports, and at last its `Ending`. Closing the generator ends the processes.

        A job is taken from `jobs` only when it can start.
        """
        waiting, running = iter(jobs), dict[Any, Key]()
        try:
            while True:
                for key, job in islice(waiting, self.workers - len(running)):
                    running[self.start(job, self.limits)] = key
                if not running:
                    return
                time.sleep(_SECONDS_BETWEEN_LOOKS)
                for process, key in list(running.items()):
                    for message in process.poll():
                        if isinstance(message, Ending):
                            process.close()
                            del running[process]
                        yield key, message
        finally:
            for process in running:
                process.close()


def packed(what: str, function: Callable[..., Any], *arguments: Any) -> bytes:
    """The `call` of a job."""
    try:
        return cloudpickle.dumps((function, arguments))
    except Exception as error:
        raise InputError(f"{what} cannot be sent to another process: {what_and_where(error)}") from None


def checked_workers(workers: int | None, address: str | None = None) -> int:
    """A cluster takes as many jobs as it has cores for."""
    if workers is not None:
        return whole_number("workers", workers, 1, MAX_WORKERS)
    return MAX_WORKERS if address else max(1, min(loky.cpu_count(), usable_memory() // _BYTES_A_WORKER))


def checked_limit(name: str, limit: Any, unit: str = "seconds") -> float:
    usable = isinstance(limit, Real) and not isinstance(limit, bool) and 0 < limit < 10**300  # type: ignore[operator]
    require(usable or limit == float("inf"), f"{name} must be more than 0 {unit}, not {short_repr(limit)}")
    return float(limit)
