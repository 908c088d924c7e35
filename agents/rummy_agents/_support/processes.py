"""A function's call in a fresh process with one thread, which can change or lose no other."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import cloudpickle
import psutil

from rummy_env._support.memory import usable_cores, usable_memory

MAX_WORKERS = 256

_BYTES_A_WORKER = 10**9
_ONE_THREAD = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

# The order comes from this process, through a pipe. It may name modules that only our search path finds.
_START = (
    "import pickle, sys; sys.path[:], parent, call = pickle.load(sys.stdin.buffer); "
    f"from {__name__} import _serve; _serve(parent, call)"
)


def default_workers() -> int:
    return max(1, min(usable_cores(), usable_memory() // _BYTES_A_WORKER))


def packed(function: Callable[..., Any], *arguments: Any) -> bytes:
    """An order for `start`."""
    return pickle.dumps((sys.path, os.getpid(), cloudpickle.dumps((function, arguments))))


def start(order: bytes, log: Path) -> "subprocess.Popen[bytes]":
    """All that the process prints goes to `log`. It ends with this one at the latest."""
    variables = os.environ | dict.fromkeys(_ONE_THREAD, "1") | {"PYTHONHASHSEED": "0"}
    # Its log is UTF-8, but it must spell file names as this process does.
    variables |= {
        "PYTHONIOENCODING": "utf-8:backslashreplace",
        "PYTHONUTF8": str(int(sys.getfilesystemencoding() == "utf-8")),
    }
    log.write_bytes(b"")
    with log.open("ab") as file:  # So the log can be cut short while the process runs.
        command = [sys.executable, "-P", "-u", "-c", _START]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=file, stderr=file, env=variables, start_new_session=True
        )
    assert process.stdin
    with suppress(OSError), process.stdin as pipe:  # A process that died at once is reported like any other.
        pipe.write(order)
    return process


def end(process: "subprocess.Popen[bytes]") -> None:
    """End a process, if it has not ended, and all that it started."""
    if process.poll() is None:
        _end_children(process.pid)
        process.kill()
        process.wait()
    _end_group(process.pid)


def _serve(parent: int, call: bytes) -> None:
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    try:
        function, arguments = pickle.loads(call)
        function(*arguments)
    finally:
        _end_children(os.getpid())


def _end_with(parent: int) -> None:
    """A process that outlived a killed parent would write beside the one that takes its place."""
    try:
        psutil.Process(parent).wait()
    finally:
        _end_children(os.getpid())
        _end_group(os.getpid())
        os._exit(1)


def _end_children(pid: int) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def _end_group(pid: int) -> None:
    """A process leads a group, where the system has them, which also holds its orphans."""
    with suppress(OSError, AttributeError):
        os.killpg(pid, signal.SIGKILL)
