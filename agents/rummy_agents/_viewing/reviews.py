"""A review as the pages show it, and one that is made while the play page waits."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

from rummy_agents._reviewing import Review, review
from rummy_env.records import Record
from rummy_env.render._pages import Remark, in_words


def remarks_of(findings: Review, record: Record) -> list[Remark]:
    """One for each move that the reviewer would not have played."""
    actions = record.end().actions
    return [
        Remark(
            verdict.move + 1,
            verdict.seat,
            findings.reviewer,
            in_words(actions[actions.parse(verdict.played)]),
            in_words(actions[actions.parse(verdict.preferred)]),
            round(verdict.cost, 1),
            round(verdict.noise, 1),
            verdict.mistake,
        )
        for verdict in findings.moves
        if verdict.played != verdict.preferred
    ]


class ReviewInProgress:
    """The game's strongest agent goes through one seat's moves, on a thread of its own."""

    def __init__(self, record: Record, seat: int) -> None:
        self.done = 0.0  # The share of the work.
        self._cancelled, self._worker = threading.Event(), ThreadPoolExecutor(1)
        self._future = self._worker.submit(review, record, seat=seat, progress=self._advance)

    def result(self) -> Review | None:
        """None until it is ready. It raises what the review raised."""
        return self._future.result() if self._future.done() else None

    def cancel(self) -> None:
        self._cancelled.set()
        self._worker.shutdown(wait=False)

    def _advance(self, done: float) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self.done = done
