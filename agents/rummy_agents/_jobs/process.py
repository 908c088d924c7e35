"""One job in a fresh process with one thread, held to its limits. It can change or lose no other."""

import math
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from rummy_agents._jobs import worker
from rummy_agents._jobs.record import search_path
from rummy_agents._jobs.worker import Ending
from rummy_env._support.checks import is_library

_ONE_THREAD = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_STOPS = {getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGKILL")}

# The order comes from this process, through a pipe. It may name modules that only our search path finds.
_START = (
    "import pickle, sys; sys.path[:], *order = pickle.load(sys.stdin.buffer); "
    f"from {worker.__name__} import serve; serve(*order)"
)


class Limits(NamedTuple):
    seconds: float = math.inf
    move_seconds: float = math.inf  # For each block that is `timed`.
    gigabytes: float = math.inf
    log_bytes: float = math.inf


class Job(NamedTuple):
    call: bytes  # From `packed`. The function is called with `folder` first.
    folder: Path  # For the job's own files.
    results: Path  # The folder of the whole command.
    log: str | None  # The file in `folder` for all that it prints; or else that goes to our standard error.
    subjects: Sequence[str] = ()  # What messages call each thing that the job has `timed`.


class Process:
    def __init__(self, job: Job, limits: Limits, entries: Sequence[str] = ()) -> None:
        self._job, self._limits, self._started = job, limits, time.monotonic()
        self._ending: Ending | None = None
        self._scratch = Path(tempfile.mkdtemp(prefix="rummy-job-"))
        for name, size in {worker.MESSAGES: 0, worker.STACK: 0, worker.CLOCK: 24}.items():
            (self._scratch / name).write_bytes(bytes(size))
        self._clock, self._read = worker.open_clock(self._scratch), 0
        variables = os.environ | dict.fromkeys(_ONE_THREAD, "1") | {"PYTHONHASHSEED": "0"}
        # Its log is UTF-8, but it must spell file names as this process does.
        variables["PYTHONIOENCODING"] = "utf-8:backslashreplace"
        variables["PYTHONUTF8"] = str(int(sys.getfilesystemencoding() == "utf-8"))
        log = (
            os.open(job.folder / job.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
            if job.log
            else os.dup(2)
        )
        command = [sys.executable, "-P", "-u", "-c", _START]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=variables, start_new_session=True
        )
        os.close(log)
        folders = job.folder.absolute(), job.results.absolute(), self._scratch
        assert self._process.stdin
        with (
            suppress(OSError),
            self._process.stdin as pipe,
        ):  # One that died at once is reported like any other.
            pickle.dump((entries or search_path(), job.call, *folders, os.getpid(), bool(job.log)), pipe)

    def poll(self) -> Iterator[Any]:
        """What the job has reported since the last call. Its `Ending` comes last."""
        status = self._process.poll()
        with (self._scratch / worker.MESSAGES).open("rb") as file, suppress(EOFError, pickle.UnpicklingError):
            file.seek(self._read)
            while True:
                message, self._read = pickle.load(file), file.tell()
                if isinstance(message, Ending):
                    self._ending = message
                else:
                    yield message
        self._cut_log()
        subject = int(self._clock[worker.SUBJECT]) if self._clock[worker.SINCE] else None
        if status is not None:
            how = f"by a signal ({signal.strsignal(-status)})" if status < 0 else f"with status {status}"
            cause = f"Its process ended {how}"
            cause = cause if subject is None else f"{self._job.subjects[subject]} failed. {cause}"
            yield self._ending or Ending(cause=cause, subject=subject, is_stopped=-status in _STOPS)
        elif not self._ending and (excess := self._excess(subject)):
            yield Ending(cause=excess, subject=subject)

    def close(self) -> None:
        """End the process, if it has not ended, and all that it started."""
        if self._process.poll() is None:
            worker.end_children(self._process.pid)
            self._process.kill()
            self._process.wait()
        worker.end_group(self._process.pid)
        self._cut_log()
        self._clock = None
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _excess(self, subject: int | None) -> str | None:
        limits, now, (since, _, compiling) = self._limits, time.monotonic(), self._clock
        if subject is not None and since and not compiling and now - since > limits.move_seconds:
            name = self._job.subjects[subject]
            return f"{name} took longer than the move limit of {limits.move_seconds:g} s{self._where()}"
        if now - self._started > limits.seconds:
            return f"It took longer than the time limit of {limits.seconds:g} s"
        with suppress(psutil.Error):
            if psutil.Process(self._process.pid).memory_info().rss > limits.gigabytes * 1e9:
                return f"It used more than the memory limit of {limits.gigabytes:.3g} GB"
        return None

    def _where(self) -> str:
        """The line of the user's code that the process is at."""
        if worker.SHOW_STACK:
            self._process.send_signal(worker.SHOW_STACK)
            time.sleep(0.2)
        frames = re.findall(r'File "(.+)", line (\d+)', (self._scratch / worker.STACK).read_text("ascii"))
        places = (
            f", and was stopped at {file}, line {line}" for file, line in frames if not is_library(file)
        )
        return next(places, "")

    def _cut_log(self) -> None:
        """Its start stays, and its end, which has any traceback."""
        with suppress(OSError), (self._job.folder / (self._job.log or "")).open("r+b") as log:
            if log.seek(0, os.SEEK_END) > self._limits.log_bytes:
                log.seek(-(half := int(self._limits.log_bytes) // 2), os.SEEK_END)
                last = log.read(half)
                log.seek(half)
                log.write(last)
                log.truncate()
