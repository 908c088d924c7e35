"""Signals that ask a program to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def signals_as_ctrl_c() -> Iterator[list[int]]:
    """SIGTERM and a closed terminal clean up as Ctrl-C does. Gives a list of those that came."""
    received: list[int] = []

    def interrupt(number: int, frame: Any) -> None:
        received.append(number)
        raise KeyboardInterrupt

    with ExitStack() as handlers:
        for number in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)):
            if (
                threading.current_thread() is threading.main_thread()
                and signal.getsignal(number) is signal.SIG_DFL
            ):
                handlers.callback(signal.signal, number, signal.signal(number, interrupt))
        yield received
