"""A review as the pages show it, and one that is made while the play page waits."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

from rummy_agents._reviewing import Review, Verdict, review
from rummy_agents._reviewing.verdicts import effect_of
from rummy_env._support.checks import printable
from rummy_env.records import Record
from rummy_env.render._commentary import Commentary, Remark

__all__ = ["Commentary", "Remark", "ReviewInProgress", "commentary_of", "remark_of"]


def commentary_of(findings: Review, seat: int | None = None) -> Commentary:
    """A remark for each turn that the reviewer would have played otherwise, of all seats or of one."""
    remarks = [remark_of(one) for one in findings.moves if one.worlds and seat in (None, one.seat)]
    seats = {findings.seat, seat} - {None}
    if len(seats) > 1:
        return Commentary("The review is of another seat's moves.", "", [], "mistake")
    part = "".join(f" the moves that player {only} made" for only in seats)
    part += "" if findings.hand is None else f"{' in' * bool(part)} deal {findings.hand}"
    about = f"{{agent}} reviewed {f'only{part}' if part else 'every move'}."
    no_marks = "None in that part" if part else "No clear mistake"
    return Commentary(about, printable(findings.reviewer), remarks, "mistake", no_marks)


def remark_of(verdict: Verdict) -> Remark:
    played, preferred = verdict.turns
    effect = effect_of(verdict)
    effect = f"**{effect}**" if verdict.mistake else f"{effect} and is no clear mistake"
    text = f"player {verdict.seat} chose to {played}, which {effect}. {{agent}} would {preferred}."
    return Remark(verdict.move + 1, verdict.seat, text, round(verdict.cost, 1) if verdict.mistake else None)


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
