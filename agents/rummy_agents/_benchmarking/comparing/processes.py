"""Each run gets a fresh process with one thread, so that no run can change or lose another."""

import os
import subprocess
import sys
import time
from collections.abc import Generator, Sequence
from importlib import import_module
from pathlib import Path

import cloudpickle

from rummy_agents._benchmarking.comparing.fingerprints import LEARNER, save_fingerprint
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._support import processes
from rummy_agents._support.neighbours import folder_of, put_in_force
from rummy_agents._support.result_files import RESULT
from rummy_env._support.checks import InputError

LOG = "log.txt"
ERROR = "error.txt"
POSITION = "position.json"

_SECONDS_BETWEEN_LOOKS = 0.05

Ends = Generator[tuple[Job, str | None], None, None]  # Each job as it ends, with why it failed or None.


def run_jobs(jobs: Sequence[Job], comparison: Path, workers: int) -> Ends:
    """Closing the iterator ends the processes. A learner may be large, so a job is packed as it starts."""
    require_sendable(jobs)
    waiting = list(reversed(jobs))
    running: dict[subprocess.Popen[bytes], Job] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                job = waiting.pop()
                prepare(job, folder := comparison / job.folder_name)
                running[start(packed(job), folder)] = job
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            for process in [process for process in running if process.poll() is not None]:
                job = running.pop(process)
                processes.end(process)
                yield job, failure(comparison / job.folder_name, process.returncode)
    finally:
        for process in running:
            processes.end(process)


def put_learner_in_force(job: Job) -> None:
    put_in_force(folder_of(job.learner.partition(":")[0]) if isinstance(job.learner, str) else None)


def packed(job: Job) -> bytes:
    put_learner_in_force(job)
    try:
        return cloudpickle.dumps(job)
    except Exception as error:
        raise InputError(f"The learner {job.algorithm} cannot be sent to another process: {error}") from None


def require_sendable(jobs: Sequence[Job]) -> list[Job]:
    """Try one job of each algorithm, before any starts. Gives those jobs."""
    tried = list({job.algorithm: job for job in jobs}.values())
    for job in tried:
        packed(job)
    return tried


def prepare(job: Job, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for stale in (ERROR, POSITION, LOG, LEARNER):
        (folder / stale).unlink(missing_ok=True)
    if job.fingerprint:
        save_fingerprint(folder, job.fingerprint)


def start(
    job: bytes, folder: Path, current: Path = Path(), first: Sequence[str] = ()
) -> "subprocess.Popen[bytes]":
    """The run works in the folder `current`, and seeks modules in `first` before all else."""
    return processes.start(processes.packed(_work, job, folder.absolute(), current, first), folder / LOG)


def _work(job: bytes, folder: Path, current: Path, first: Sequence[str]) -> None:
    os.chdir(current)
    sys.path[:0] = first
    import_module(f"{__package__}.worker").main(job, folder)  # Only a run's own process needs torch.


def failure(folder: Path, status: int) -> str | None:
    if (folder / RESULT).exists():
        return None
    if (folder / ERROR).exists():
        return (folder / ERROR).read_text("utf-8").strip()
    return f"Its process ended with status {status} and no result"
