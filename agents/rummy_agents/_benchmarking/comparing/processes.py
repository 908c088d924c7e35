"""Each run gets a fresh process with one thread, so that no run can change or lose another."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path

import cloudpickle
import psutil

from rummy_agents._benchmarking.comparing.fingerprints import LEARNER, save_fingerprint
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._support.neighbours import folder_of, put_in_force
from rummy_agents._support.result_files import RESULT
from rummy_env._support.checks import InputError

LOG = "log.txt"
ERROR = "error.txt"
POSITION = "position.json"

_ONE_THREAD = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_SECONDS_BETWEEN_LOOKS = 0.05

# The job comes from this process, through a pipe. It may name modules that only our search path finds.
_START = (
    "import pickle, sys; sys.path[:], order = pickle.load(sys.stdin.buffer); "
    "from rummy_agents._benchmarking.comparing.worker import main; main(order)"
)


def run_jobs(
    jobs: Sequence[Job], comparison: Path, workers: int
) -> Generator[tuple[Job, str | None], None, None]:
    """Gives each job as it ends, with why it failed or None. Closing the iterator ends the processes."""
    waiting = [(job, _order(job, comparison)) for job in reversed(jobs)]
    running: dict[subprocess.Popen[bytes], Job] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                job, order = waiting.pop()
                running[_start(job, order, comparison / job.folder_name)] = job
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            for process in [process for process in running if process.poll() is not None]:
                job = running.pop(process)
                end_group(process.pid)
                yield job, _failure(comparison / job.folder_name, process.returncode)
    finally:
        for process in running:
            end_children(process.pid)
            process.kill()
            process.wait()
            end_group(process.pid)


def end_children(pid: int) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def end_group(pid: int) -> None:
    """A run leads a process group, where the system has them, which also holds its orphans."""
    with suppress(OSError, AttributeError):
        os.killpg(pid, signal.SIGKILL)


def _order(job: Job, comparison: Path) -> bytes:
    put_in_force(folder_of(job.learner.partition(":")[0]) if isinstance(job.learner, str) else None)
    try:
        order = cloudpickle.dumps((job, (comparison / job.folder_name).absolute(), os.getpid()))
    except Exception as error:
        raise InputError(f"The learner {job.algorithm} cannot be sent to another process: {error}") from None
    return pickle.dumps((sys.path, order))


def _start(job: Job, order: bytes, folder: Path) -> "subprocess.Popen[bytes]":
    folder.mkdir(exist_ok=True)
    for stale in (ERROR, POSITION, LOG, LEARNER):
        (folder / stale).unlink(missing_ok=True)
    if job.fingerprint:
        save_fingerprint(folder, job.fingerprint)
    variables = os.environ | dict.fromkeys(_ONE_THREAD, "1") | {"PYTHONHASHSEED": "0"}
    # Its log is UTF-8, but it must spell file names as this process does.
    variables |= {
        "PYTHONIOENCODING": "utf-8:backslashreplace",
        "PYTHONUTF8": str(int(sys.getfilesystemencoding() == "utf-8")),
    }
    with (folder / LOG).open("wb") as log:
        command = [sys.executable, "-P", "-u", "-c", _START]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=variables, start_new_session=True
        )
    assert process.stdin
    with suppress(OSError), process.stdin as pipe:  # A process that died at once is reported like any other.
        pipe.write(order)
    return process


def _failure(folder: Path, status: int) -> str | None:
    if (folder / RESULT).exists():
        return None
    if (folder / ERROR).exists():
        return (folder / ERROR).read_text("utf-8").strip()
    return f"Its process ended with status {status} and no result"
