"""A time limit on each call of a user's code, within this process."""

import ctypes
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from numbers import Real
from typing import Any, TypeVar

from rummy_env._support.checks import InputError, require, shown, what_and_where

Result = TypeVar("Result")

MOVE_LIMIT = 60  # Seconds, by default.

_SECONDS_BETWEEN_LOOKS = 0.05
_LONGEST_LOOK = 1.0  # More than this between two looks means that the whole process was suspended.
_SIGNAL = getattr(signal, "SIGURG", None)  # Users' code has uses for SIGALRM, and this one is harmless.


class OvertimeError(InputError):
    """Its text goes on from the name of what was called."""


class _Interruption(BaseException):
    """No `except Exception` in the user's loop stops it."""


def checked_seconds(name: str, seconds: Any) -> float:
    usable = isinstance(seconds, Real) and not isinstance(seconds, bool) and 0 < seconds < 10**300  # type: ignore[operator]
    require(usable or seconds == float("inf"), f"{name} must be more than 0 seconds, not {shown(seconds)}")
    return float(seconds)


class Clock:
    """It interrupts Python code and waiting. A loop in compiled code is beyond it."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self._thread = seconds, threading.get_ident()
        self._call: object = None  # The one under way.
        self._overdue: object = None

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        call, where = object(), ""
        try:
            try:
                self._call = call
                result = function(*arguments)
            finally:
                self._call = None
            if self._overdue is not call:  # It may have caught the interruption, and answered late.
                return result
        except _Interruption as interruption:
            self._call, where = None, what_and_where(interruption).partition(":")[2]
        stopped = where and f", and was stopped{where}"
        raise OvertimeError(f"took longer than the move limit of {self.seconds:g} s{stopped}")

    def _watch(self, done: threading.Event, by_signal: bool) -> None:
        watched, spent, before = None, 0.0, time.monotonic()
        while not done.wait(_SECONDS_BETWEEN_LOOKS):
            call, now = self._call, time.monotonic()
            if call is None or call is not watched:
                spent = 0.0
            elif not self._is_compiling():
                spent += min(now - before, _LONGEST_LOOK)
            watched, before = call, now
            if spent > self.seconds and call is self._call:
                self._overdue = call
                if by_signal:
                    signal.pthread_kill(self._thread, _SIGNAL)  # type: ignore[arg-type]
                else:
                    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                    interrupt(ctypes.c_ulong(self._thread), ctypes.py_object(_Interruption))

    def _is_compiling(self) -> bool:
        frames = traceback.walk_stack(sys._current_frames()[self._thread])
        return any(frame.f_globals.get("__name__") == "numba.core.dispatcher" for frame, _ in frames)

    def _on_signal(self, *_: Any) -> None:
        if self._call is not None and self._call is self._overdue:
            raise _Interruption


@contextmanager
def running_clock(seconds: float) -> Iterator[Clock]:
    """For calls from this thread. Only a signal ends a wait, and only the main thread gets signals."""
    clock, done = Clock(seconds), threading.Event()
    by_signal = threading.current_thread() is threading.main_thread() and _SIGNAL is not None
    watcher = threading.Thread(target=clock._watch, args=(done, by_signal), daemon=True)
    with ExitStack() as undo:
        if by_signal and _SIGNAL:
            undo.callback(signal.signal, _SIGNAL, signal.signal(_SIGNAL, clock._on_signal) or signal.SIG_DFL)
        watcher.start()
        undo.callback(watcher.join)
        undo.callback(done.set)
        yield clock
