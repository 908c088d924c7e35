"""Ctrl-C and SIGTERM: finish the update, save, and say how to go on."""

import os
import shlex
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Stopped(KeyboardInterrupt):
    """A signal ended the run early, after a checkpoint was saved."""

    def __init__(self, signal: int, steps: int, folder: Path) -> None:
        super().__init__(f"Stopped and saved at step {steps:,}. To go on: {resume_command(folder)}")
        self.signal = signal


def resume_command(folder: Path) -> str:
    words = ["rummy", "train", "--resume", str(folder)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Gives a list that a first signal is added to. A second one interrupts at once."""
    received: list[int] = []

    def note(number: int, frame: Any) -> None:
        if received:
            raise KeyboardInterrupt
        received.append(number)

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
