"""Jobs on a Ray cluster. Each is the process that it would be here, and its folder comes back through Ray."""

import logging
import signal
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from rummy_agents._jobs.pool import Pool
from rummy_agents._jobs.process import Job, Limits, Process
from rummy_agents._jobs.record import relative, search_path
from rummy_agents._jobs.worker import Ending
from rummy_agents.rllib._starting import SWITCHES, environment
from rummy_env._support.checks import InputError, require, require_extra, short_repr
from rummy_env._support.files import write_atomically

_RETRIES = 3
_PATIENCE = 5  # Seconds. Left alone, Ray goes on knocking for many minutes.
_SETTINGS = {
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": str(_PATIENCE),
    "RAY_gcs_server_request_timeout_seconds": str(_PATIENCE),
    "RAY_RUNTIME_ENV_IGNORE_GITIGNORE": "1",  # Weights and data are seldom in git.
}


@contextmanager
def cluster_pool(address: str, workers: int, limits: Limits, results: Path) -> Iterator[Pool]:
    """Join the Ray at `address` for the length of the block. Nothing else is contacted or started."""
    _require_listener(address)
    with ExitStack() as undo:
        with environment(SWITCHES | _SETTINGS):
            require_extra("cluster", "Running on a cluster", "ray")
            has_switches = _is_first_to_import()
            import ray

            if ray.is_initialized():
                joined = ray.get_runtime_context().gcs_address
                require(
                    _is_same(joined, address), f"This process has joined the Ray at {joined}, not {address}"
                )
            else:
                require(has_switches, "You have imported Ray yourself, so call ray.init first")
                undo.callback(ray.shutdown)
                _join(ray, address, results)
        yield Pool(workers, limits, partial(_Task, ray))


@cache
def _is_first_to_import() -> bool:
    """Ray reads its switches as it is imported. The first answer stands for later calls."""
    return "ray" not in sys.modules


def _host_and_port(address: str) -> tuple[Any, Any]:
    try:
        parts = urlsplit(f"//{address}")
        return (parts.hostname, parts.port) if parts.netloc == address else (None, None)
    except ValueError:
        return None, None


def _is_same(one: str, other: str) -> bool:
    """A machine has many names and addresses, and Ray rewrites `localhost` as another of them."""
    here = {entry.address for entries in psutil.net_if_addrs().values() for entry in entries}

    def meanings(address: str) -> set[tuple[Any, int]]:
        host, port = _host_and_port(address)
        found = {entry[4][0] for entry in socket.getaddrinfo(host, port)}
        return {("here" if number in here else number, port) for number in found}

    return bool(meanings(one) & meanings(other))


def _require_listener(address: str) -> None:
    place = _host_and_port(address)
    require(
        all(place), f"A Ray address is HOST:PORT, as `ray start --head` prints it, not {short_repr(address)}"
    )
    try:
        socket.create_connection(place, _PATIENCE).close()
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"No Ray answers at {address}: {getattr(error, 'strerror', None) or error}"
        ) from None


def _join(ray: Any, address: str, results: Path) -> None:
    left_out = [results.absolute(), *(file.parent for file in Path.cwd().glob("*/pyvenv.cfg"))]
    patterns = [".?*", *(f"/{relative(folder, Path.cwd())}/*" for folder in left_out)]
    files = {"working_dir": str(Path.cwd()), "excludes": patterns}
    handler = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, runtime_env=files)
    except Exception as error:
        if isinstance(error, ray.exceptions.RuntimeEnvSetupError):
            raise InputError(
                f"Cannot send the current folder to the cluster: {error.error_message}"
            ) from None
        if "No node info found" in str(error.__cause__):
            advice = f"ray start --address {address} --num-cpus 0"
            raise InputError(f"This machine has not joined the Ray at {address}: run `{advice}`") from None
        cause = " ".join(str(error.__cause__ or error).split())
        raise InputError(f"No Ray answers at {address}, or it refused the connection: {cause}") from None
    finally:
        if handler is not None and signal.getsignal(signal.SIGTERM) is not handler:  # Ray sets its own.
            signal.signal(signal.SIGTERM, handler)


class _Task:
    """A job that is stopped, or whose worker or node dies, starts again on any node."""

    def __init__(self, ray: Any, job: Job, limits: Limits) -> None:
        ours = [
            relative(entry, Path.cwd())
            for entry in map(Path, search_path())
            if entry.is_relative_to(Path.cwd())
        ]
        self._ray, self._folder, self._retries = ray, job.folder, 0
        # Ray's own retries have no limit where it kills a task for want of memory, so we count them.
        self._start = partial(ray.remote(num_cpus=1, max_retries=0)(_run_there).remote, job, limits, ours)
        self._task = self._start()

    def poll(self) -> Iterator[Ending]:
        if not self._ray.wait([self._task], timeout=0)[0]:
            return
        try:
            ending, files = self._ray.get(self._task)
        except self._ray.exceptions.RayError as error:
            cause = " ".join(str(getattr(error, "cause", error)).split())
            ending, files = Ending(cause=f"Ray could not run it: {cause}", is_stopped=True), {}
        if ending.is_stopped and self._retries < _RETRIES:
            self._task, self._retries = self._start(), self._retries + 1
            return
        for name, content in files.items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._folder / name, content)
        # A file outside the current folder is the node's own, so here it tells of no edit during the job.
        uses = [use._replace(is_sure=False) if Path(use.name).is_absolute() else use for use in ending.uses]
        yield ending._replace(uses=uses)

    def close(self) -> None:
        self._ray.cancel(self._task, force=True)


def _run_there(job: Job, limits: Limits, ours: list[str]) -> tuple[Ending, dict[str, bytes]]:
    """On a node, whose current folder is Ray's copy of ours."""
    entries = [str(Path(entry).absolute()) for entry in ours]
    entries += [entry for entry in search_path() if Path(entry) != Path.cwd()]
    pool = Pool(1, limits, lambda job, limits: Process(job, limits, entries))
    with tempfile.TemporaryDirectory(prefix="rummy-run-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        *_, (_, ending) = pool.run([(None, job._replace(folder=folder, results=folder))])
        return ending, {
            relative(file, folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()
        }
