"""Making the runs that have no result yet, or whose files have changed."""

import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import NamedTuple

from rummy_agents._benchmarking.comparing.fingerprints import LEARNER, save_fingerprint
from rummy_agents._benchmarking.comparing.outcome import Outcome, finished
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._benchmarking.comparing.unrecorded import doubts_about
from rummy_agents._jobs import process
from rummy_agents._jobs.cluster import cluster_pool
from rummy_agents._jobs.pool import Pool, checked_limit, checked_workers, packed
from rummy_agents._jobs.record import changed, load_uses, save_uses
from rummy_agents._jobs.worker import Ending
from rummy_agents._support.neighbours import use_imports_from
from rummy_agents._support.result_files import CURVE, DEALS, LAST_WEIGHTS, POSITION
from rummy_env._support.checks import printable
from rummy_env._support.files import write_atomically

LOG = "log.txt"
ERROR = "error.txt"
OUTDATED = "outdated"


class Failure(NamedTuple):
    cause: str
    stopped: bool  # From outside, by a signal or an edit. The run is not at fault, and can be tried again.


@contextmanager
def run_pool(
    folder: Path, workers: int | None, address: str | None, time_limit: float, memory_limit: float
) -> Iterator[Pool]:
    seconds = checked_limit("time_limit", time_limit)
    limits = process.Limits(seconds, gigabytes=checked_limit("memory_limit", memory_limit, "GB"))
    workers = checked_workers(workers, address)
    here = nullcontext(Pool(workers, limits))
    try:
        with here if address is None else cluster_pool(address, workers, limits, folder) as pool:
            yield pool
    except KeyboardInterrupt as stop:
        stop.add_note("Finished runs are kept, and the same command does the rest")
        raise


def run_the_rest(
    jobs: Sequence[Job], comparison: Path, pool: Pool, show: Callable[[float], None] = lambda done: None
) -> Generator[tuple[Job, Failure | None], None, None]:
    """Gives each job as it ends, and first those that had finished. `show` is told how many are done.

    At the end a job comes once more, with a failure, if its files have changed meanwhile.
    """
    done = [job for job in jobs if finished(job, comparison)]
    done = [job for job in done if _still_counts(job, comparison)]
    shares = {job.folder_name: 1.0 for job in done}
    rest = [job for job in jobs if job.folder_name not in shares]
    for job in {job.algorithm: job for job in rest}.values():
        _call(job)  # What cannot be sent is refused before any run starts.
    yield from ((job, None) for job in done)
    with closing(pool.run(_prepared(rest, comparison))) as news:
        for job, message in news:
            shares[job.folder_name] = 1.0 if isinstance(message, Ending) else message
            show(sum(shares.values()))
            if isinstance(message, Ending):
                failure = _keep(message, comparison / job.folder_name)
                done += [] if failure else [job]
                yield job, failure
    for job in done:
        if files := changed_files(job, comparison / job.folder_name, only_sure=True):
            yield job, Failure(f"{files} changed while the runs were made: give the same command again", True)


def changed_files(job: Job, folder: Path, only_sure: bool = False) -> str:
    """Those that the finished run in `folder` depends on, for a message. Empty if none has changed."""
    uses = load_uses(folder)
    return doubts_about(job, folder) if uses is None else changed(uses, only_sure=only_sure)


def _still_counts(job: Job, comparison: Path) -> bool:
    if files := changed_files(job, comparison / job.folder_name):
        warnings.warn(
            f"{printable(files)} changed since {job.algorithm} was run, so it runs again. "
            f"Its earlier runs go to {comparison / OUTDATED}",
            stacklevel=1,
        )
    return not files


def _prepared(jobs: list[Job], comparison: Path) -> Iterator[tuple[Job, process.Job]]:
    """A learner may be large, so a job is packed as it starts."""
    for job in jobs:
        folder = comparison / job.folder_name
        if finished(job, comparison):
            _set_aside(comparison, job.folder_name)
        folder.mkdir(parents=True, exist_ok=True)
        for stale in (ERROR, POSITION, LOG, LEARNER, CURVE, LAST_WEIGHTS, DEALS):
            (folder / stale).unlink(missing_ok=True)
        if job.fingerprint:
            save_fingerprint(folder, job.fingerprint)
        yield job, process.Job(_call(job), folder, comparison, LOG)


def _set_aside(comparison: Path, run: str) -> None:
    places = (comparison / OUTDATED / str(number) / run for number in count(1))
    place = next(place for place in places if not place.exists())
    place.parent.mkdir(parents=True, exist_ok=True)
    (comparison / run).rename(place)


def _call(job: Job) -> bytes:
    use_imports_from(None)
    return packed(f"The learner {job.algorithm}", _work, job)


def _work(folder: Path, job: Job) -> Outcome:
    return import_module(f"{__package__}.worker").run(job, folder)  # Only a run's own process needs torch.


def _keep(ending: Ending, folder: Path) -> Failure | None:
    """The result comes last, since it marks the run as finished."""
    if not ending.cause:
        save_uses(folder, ending.uses)
        return ending.value.save(folder)
    cause = printable(" ".join(ending.cause.split())).rstrip(".")
    if ending.position:
        write_atomically(folder / POSITION, ending.position)
        cause += f". The position is saved in {folder / POSITION}"
    write_atomically(folder / ERROR, cause + "\n")
    return Failure(f"{cause}. See {folder / LOG}", ending.is_stopped)
