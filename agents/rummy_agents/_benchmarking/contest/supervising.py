"""The processes in which agents play: some at a time, each within limits."""

import json
import os
import signal
import time
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from rummy_agents._benchmarking.contest.entrants import Entrant
from rummy_agents._benchmarking.contest.seat import Terms, play_seat
from rummy_agents._support.processes import end, packed, start
from rummy_env._support.checks import what_and_where
from rummy_env._support.memory import usable_memory

_SECONDS_BETWEEN_LOOKS = 0.05
_LONGEST_LOG = 2**20

Report = dict[str, Any]  # What `play_seat` writes.


class Finish(NamedTuple):
    entrant: Entrant
    reports: dict[int, Report]  # One for each seat, or else only the one that has a `cause`.


def play_seats(
    entrants: Sequence[Entrant], terms: Terms, board: Path, workers: int
) -> Generator[Finish, None, None]:
    """Gives each entrant once all its seats are played, or one has failed. Closing ends the processes."""
    seats, most_bytes = terms.task.rules.players, usable_memory() // max(2, workers)
    waiting = deque(_Seat(entrant, seat, board) for entrant in entrants for seat in range(seats))
    running: list[_Seat] = []
    reports: dict[str, dict[int, Report]] = {entrant.name: {} for entrant in entrants}  # Of those still in.
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                if (seat := waiting.popleft()).entrant.name in reports:
                    running.append(seat)
                    seat.start(terms)
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            for seat in running.copy():
                name = seat.entrant.name
                if name in reports and (report := seat.look(terms.time_limit, most_bytes)) is None:
                    continue
                seat.end()
                running.remove(seat)
                if name in reports and report:
                    reports[name] = {**({} if "cause" in report else reports[name]), seat.number: report}
                    if "cause" in report or len(reports[name]) == seats:
                        yield Finish(seat.entrant, reports.pop(name))
    finally:
        for seat in running:
            seat.end()


def log_of(entrant: Entrant, seat: int) -> Path:
    return entrant.folder / f"seat-{seat}.log"


class _Seat:
    def __init__(self, entrant: Entrant, number: int, board: Path) -> None:
        self.entrant, self.number = entrant, number
        self._log = (board / log_of(entrant, number)).absolute()
        self._report = self._log.with_suffix(".json")
        self._process: Any = None
        self._unsent = ""

    def start(self, terms: Terms) -> None:
        self._log.parent.mkdir(parents=True, exist_ok=True)
        self._report.unlink(missing_ok=True)
        try:
            order = packed(play_seat, self.entrant, terms, self.number, self._report)
        except Exception as error:
            self._unsent = f"It cannot be sent to another process: {what_and_where(error)}"
        else:
            self._process, self._started = start(order, self._log), time.monotonic()

    def look(self, seconds: float, most_bytes: int) -> Report | None:
        """None while it plays on. The report is its end, since a thread of the agent's may keep it alive."""
        if self._unsent:
            return {"cause": self._unsent}
        status = self._process.poll()
        self._cut_log()
        if self._report.exists():
            return json.loads(self._report.read_bytes())
        if status is not None:
            how = f"by a signal ({signal.strsignal(-status)})" if status < 0 else f"with status {status}"
            return {"cause": f"Its process ended {how}"}
        if time.monotonic() - self._started > seconds:
            return {"cause": f"It took longer than the time limit of {seconds:g} s for a seat"}
        with suppress(psutil.Error):
            if psutil.Process(self._process.pid).memory_info().rss > most_bytes:
                return {"cause": f"It used more than its share of the memory, {most_bytes / 1e9:.1f} GB"}
        return None

    def end(self) -> None:
        if self._process:
            end(self._process)
            self._cut_log()
        self._report.unlink(missing_ok=True)

    def _cut_log(self) -> None:
        """Its start stays, and its end, which has any traceback."""
        with suppress(OSError), self._log.open("r+b") as log:
            if log.seek(0, os.SEEK_END) > _LONGEST_LOG:
                log.seek(-_LONGEST_LOG // 2, os.SEEK_END)
                last = log.read()
                log.seek(_LONGEST_LOG // 2)
                log.write(last)
                log.truncate()
