"""Where runs are made: in processes on this machine, or on a Ray cluster."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from pathlib import Path

from rummy_agents._benchmarking.comparing.cluster import cluster_runner
from rummy_agents._benchmarking.comparing.outcome import finished
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._benchmarking.comparing.processes import LOG, Ends, run_jobs
from rummy_agents._support.processes import MAX_WORKERS, default_workers
from rummy_env._support.checks import whole_number

Runner = Callable[[Sequence[Job], Path], Ends]


def checked_workers(workers: int | None, address: str | None) -> int:
    """A cluster takes as many runs as it has cores for."""
    if workers is not None:
        return whole_number("workers", workers, 1, MAX_WORKERS)
    return default_workers() if address is None else MAX_WORKERS


def job_runner(workers: int, address: str | None) -> AbstractContextManager[Runner]:
    if address is None:
        return nullcontext(partial(run_jobs, workers=workers))
    return cluster_runner(address, workers)


def run_the_rest(jobs: Sequence[Job], folder: Path, run: Runner) -> Ends:
    """The jobs that had finished come first, and are not run again."""
    were_done = [finished(job, folder) is not None for job in jobs]
    yield from ((job, None) for job, done in zip(jobs, were_done, strict=True) if done)
    with closing(run([job for job, done in zip(jobs, were_done, strict=True) if not done], folder)) as ends:
        for job, cause in ends:
            yield job, cause and f"{cause.rstrip('.')}. See {folder / job.folder_name / LOG}"
