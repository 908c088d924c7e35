"""Runs on a Ray cluster. Each is the process that it would be here, and its folder comes back through Ray."""

import logging
import signal
import socket
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rummy_agents._benchmarking.comparing.luggage import Files, Luggage, luggage_of, unpack
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._benchmarking.comparing.processes import (
    ERROR,
    Ends,
    failure,
    packed,
    prepare,
    require_sendable,
    start,
)
from rummy_agents._support.processes import end
from rummy_agents._support.result_files import RESULT
from rummy_agents.rllib._starting import SWITCHES, environment
from rummy_env._support.checks import InputError, require, require_extra, shown
from rummy_env._support.files import write_atomically

_RETRIES = 3
_PATIENCE = 5  # Seconds. Left alone, Ray goes on knocking for many minutes.
_IMPATIENT = {
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": str(_PATIENCE),
    "RAY_gcs_server_request_timeout_seconds": str(_PATIENCE),
}


@contextmanager
def cluster_runner(address: str, workers: int) -> Iterator[Any]:
    """Join the Ray at `address` for the length of the block. Nothing else is contacted or started."""
    _require_listener(address)
    with ExitStack() as undo:
        with environment(SWITCHES | _IMPATIENT):
            require_extra("cluster", "Running on a cluster", "ray")
            has_switches = _is_first_to_import()
            import ray

            if ray.is_initialized():
                joined = ray.get_runtime_context().gcs_address
                require(joined == address, f"This process has joined the Ray at {joined}, not {address}")
            else:
                require(has_switches, "Ray is imported already, with its own defaults: call ray.init first")
                undo.callback(ray.shutdown)
                _join(ray, address)
        yield partial(_run_jobs, ray, workers=workers)


@cache
def _is_first_to_import() -> bool:
    """Ray reads its switches as it is imported. The first answer stands for later calls."""
    return "ray" not in sys.modules


def _require_listener(address: str) -> None:
    try:
        parts = urlsplit(f"//{address}")
        place = (parts.hostname, parts.port) if parts.netloc == address else (None, None)
    except ValueError:
        place = None, None
    require(all(place), f"A Ray address is HOST:PORT, as `ray start --head` prints it, not {shown(address)}")
    try:
        socket.create_connection(place, _PATIENCE).close()
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"No Ray answers at {address}: {getattr(error, 'strerror', None) or error}"
        ) from None


def _join(ray: Any, address: str) -> None:
    handler = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except Exception as error:
        if "No node info found" in str(error.__cause__):
            advice = f"ray start --address {address} --num-cpus 0"
            raise InputError(f"This machine has not joined the Ray at {address}: run `{advice}`") from None
        cause = " ".join(str(error.__cause__ or error).split())
        raise InputError(f"No Ray answers at {address}, or it refuses us: {cause}") from None
    finally:
        if handler is not None and signal.getsignal(signal.SIGTERM) is not handler:  # Ray sets its own.
            signal.signal(signal.SIGTERM, handler)


def _run_jobs(ray: Any, jobs: Sequence[Job], comparison: Path, workers: int) -> Ends:
    """Ray runs a task again, on any node, if its worker or its node dies."""
    remote = ray.remote(num_cpus=1, max_retries=_RETRIES)(_run_there)
    luggage = {job.algorithm: ray.put(luggage_of(job)) for job in require_sendable(jobs)}
    waiting = list(reversed(jobs))
    running: dict[Any, Job] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                job = waiting.pop()
                home = str(comparison / job.folder_name)
                running[remote.remote(packed(job), luggage[job.algorithm], home)] = job
            for ended in ray.wait(list(running), timeout=1)[0]:
                job = running.pop(ended)
                prepare(job, folder := comparison / job.folder_name)
                try:
                    status, files = ray.get(ended)
                except ray.exceptions.RayError as error:
                    cause = " ".join(str(getattr(error, "cause", error)).split())
                    status, files = 1, {ERROR: f"Ray could not run it: {cause}\n".encode()}
                _store(files, folder)
                yield job, failure(folder, status)
    finally:
        for task in running:
            ray.cancel(task, force=True)


def _store(files: Files, folder: Path) -> None:
    """The result comes last, since it marks the run as finished."""
    for name in sorted(files, key=RESULT.__eq__):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name])


def _run_there(job: bytes, luggage: Luggage, folder_at_home: str) -> tuple[int, Files]:
    """On a node. A run that is killed, as for want of memory or by a scheduler, is tried again."""
    for _ in range(1 + _RETRIES):
        with tempfile.TemporaryDirectory(prefix="rummy-run-", ignore_cleanup_errors=True) as temporary:
            folder, current = Path(temporary, "run"), Path(temporary, "current")
            folder.mkdir()
            process = start(job, folder, current, unpack(luggage, current))
            try:
                status = process.wait()
            finally:
                end(process)
            files = {
                p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
            }
        if status >= 0 or RESULT in files:
            break
    if ERROR in files:
        files[ERROR] = files[ERROR].replace(bytes(folder), folder_at_home.encode(errors="backslashreplace"))
    return status, files
