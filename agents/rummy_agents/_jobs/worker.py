"""The inside of a job's process."""

import faulthandler
import mmap
import os
import pickle
import re
import shutil
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from numba.core import event

from rummy_agents._jobs.record import Use
from rummy_agents._jobs.recorder import Recorder
from rummy_env._support.checks import FAILURES, InputError, what_and_where

# The files through which a worker and its pool talk, and the numbers in `CLOCK`.
MESSAGES, CLOCK, STACK = "messages", "clock", "stack"
SINCE, SUBJECT, COMPILING = range(3)

SHOW_STACK = getattr(signal, "SIGURG", None)  # Users' code has uses for the better-known signals.

_SECONDS_TO_EXIT = 5

_scratch: Path | None = None  # None outside a worker.
_clock: Any = [0.0] * 3


class Ending(NamedTuple):
    """How a job ended: with a `value` and the files that it depends on, or else with a `cause`."""

    value: Any = None
    uses: Sequence[Use] = ()
    cause: str | None = None
    position: str | None = None  # As JSON, where a player failed.
    subject: int | None = None  # Which of the job's subjects was being timed when its process ended.
    is_stopped: bool = False  # By a signal from outside. The job is not at fault, and can be tried again.


def report(message: Any) -> None:
    """Tell whoever started this job, as of its progress."""
    if _scratch:
        with (_scratch / MESSAGES).open("ab") as file:
            file.write(pickle.dumps(message))


def report_progress(share: Callable[[], float]) -> None:
    """Every second from here on, so that even a job that is slow is seen to be alive."""

    def repeat() -> None:
        while True:
            report(share())
            time.sleep(1)

    if _scratch:
        threading.Thread(target=repeat, daemon=True).start()


@contextmanager
def timed(subject: int) -> Iterator[None]:
    """The pool ends this process if the block takes longer than the move limit."""
    _clock[SUBJECT], _clock[SINCE] = subject, time.monotonic()
    try:
        yield
    finally:
        _clock[SINCE] = 0


def timed_loading(agent: object, subject: int) -> AbstractContextManager[None]:
    """Only a spec such as `bot.py:policy` runs the user's code as it is loaded."""
    return timed(subject) if isinstance(agent, str) and re.search(r":\D", agent) else nullcontext()


def serve(call: bytes, folder: Path, results: Path, scratch: Path, parent: int, has_log: bool) -> None:
    global _scratch, _clock
    threading.Thread(target=_end_with, args=(parent, scratch), daemon=True).start()
    _scratch, _clock = scratch, open_clock(scratch)
    event.register("numba:compiler_lock", _CompilingIsFree())
    if SHOW_STACK:
        faulthandler.register(SHOW_STACK, os.open(scratch / STACK, os.O_WRONLY))
    try:
        with Recorder(folder, results) as recorder:
            function, arguments = pickle.loads(call)
            value = function(folder, *arguments)
        report(Ending(value, recorder.uses()))
    except FAILURES as error:
        if has_log:
            traceback.print_exc()
        report(failure(error))
    finally:
        end_children(os.getpid())
        faulthandler.dump_traceback_later(_SECONDS_TO_EXIT, exit=True)  # The user's threads may never end.


def failure(error: BaseException) -> Ending:
    if not isinstance(error, InputError):
        return Ending(cause=what_and_where(error))
    game = getattr(error, "game", None)
    return Ending(cause=str(error), position=game and game.to_json())


def open_clock(scratch: Path) -> Any:
    """Numbers that two processes share."""
    with (scratch / CLOCK).open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("d")


class _CompilingIsFree(event.Listener):
    def on_start(self, _: Any) -> None:
        _clock[COMPILING] += 1

    def on_end(self, _: Any) -> None:
        _clock[SINCE] = _clock[SINCE] and time.monotonic()
        _clock[COMPILING] -= 1


def _end_with(parent: int, scratch: Path) -> None:
    """A process that outlived a killed parent would write beside the one that takes its place."""
    try:
        psutil.Process(parent).wait()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        end_children(os.getpid())
        end_group(os.getpid())
        os._exit(1)


def end_children(pid: int) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def end_group(pid: int) -> None:
    """A process leads a group, where the system has them, which also holds its orphans."""
    with suppress(OSError, AttributeError):
        os.killpg(pid, signal.SIGKILL)
