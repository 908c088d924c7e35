"""Ctrl-C and SIGTERM: finish the update, save, and say how to go on."""

import os
import shlex
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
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


@dataclass
class Signals:
    """While `deferred`, a first signal is only noted. Any other interrupts at once."""

    received: int = 0
    deferred: bool = True

    def note(self, number: int, frame: Any) -> None:
        at_once, self.received = self.received or not self.deferred, number
        if at_once:
            raise KeyboardInterrupt


@contextmanager
def watched_signals() -> Iterator[Signals]:
    signals = Signals()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, signals.note) for number in numbers}
    try:
        yield signals
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
