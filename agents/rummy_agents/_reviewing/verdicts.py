"""What a review finds, and how it is printed."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from rummy_agents._support.text_tables import TextTable, aligned, html_table

_FORMAT = "rummy-env/review"
_VERSION = 1


class Verdict(NamedTuple):
    """One move beside the reviewer's. Where they are the same, all figures are 0."""

    move: int  # Its place in the record's `actions`.
    hand: int  # From 1.
    seat: int
    played: str
    preferred: str
    cost: float = 0.0  # The points by which `preferred` did better. It may be negative.
    noise: float = 0.0  # How far the 95% interval of `cost` reaches to each side.
    worlds: int = 0
    mistake: bool = False

    def __str__(self) -> str:
        if self.played == self.preferred:
            return f"{self.played} is the reviewer's move too"
        verb = "gained" if self.cost < 0 else "cost"
        return f"{self.played} {verb} {abs(self.cost):.1f} ± {self.noise:.1f} points against {self.preferred}"


@dataclass(frozen=True)
class Review:
    """A `Verdict` for each reviewed move, in order. `str` lists the mistakes, and `text(True)` more."""

    reviewer: str
    played_on_by: str  # Who took the mover's seat in the rollouts: the reviewer, if it can.
    names: tuple[str, ...]  # By seat.
    moves: list[Verdict]

    @property
    def mistakes(self) -> list[Verdict]:
        return [verdict for verdict in self.moves if verdict.mistake]

    def to_dict(self) -> dict[str, Any]:
        moves = [verdict._asdict() for verdict in self.moves]
        return {
            "format": _FORMAT,
            "version": _VERSION,
            **vars(self),
            "names": list(self.names),
            "moves": moves,
        }

    def text(self, every_difference: bool = False) -> str:
        """Each seat's totals, and then the mistakes, or every move where the reviewer differs."""
        listed = [verdict for verdict in self.moves if verdict.worlds] if every_difference else self.mistakes
        details = aligned(self._table_of(listed)) if listed else "No clear mistakes."
        return "\n\n".join([self._heading(), aligned(self._totals()), details])

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Review by {self.reviewer}: {len(self.moves):,} moves, {len(self.mistakes):,} marked>"

    def _repr_html_(self) -> str:
        details = html_table(self._table_of(self.mistakes), "Clear mistakes") if self.mistakes else ""
        return html_table(self._totals(), self._heading()) + details

    def _heading(self) -> str:
        stand_in = "" if self.played_on_by == self.reviewer else f", played out by {self.played_on_by}"
        return f"Reviewed by {self.reviewer}{stand_in}. Costs are in points, with 95% intervals."

    def _totals(self) -> TextTable:
        table = [["Seat", "Player", "Moves", "As the reviewer", "Clear mistakes"]]
        for seat in sorted({verdict.seat for verdict in self.moves}):
            own = [verdict for verdict in self.moves if verdict.seat == seat]
            counts = len(own), sum(v.played == v.preferred for v in own), sum(v.mistake for v in own)
            table.append([str(seat), self.names[seat], *(f"{count:,}" for count in counts)])
        return table

    def _table_of(self, verdicts: list[Verdict]) -> TextTable:
        rows = [
            [
                *map(str, (v.hand, v.move + 1, v.seat)),
                v.played,
                v.preferred,
                f"{v.cost:.1f} ± {v.noise:4.1f}",
                "mistake" if v.mistake else "",
            ]
            for v in verdicts
        ]
        return [["Hand", "Move", "Seat", "Played", "The reviewer's", "Cost", ""], *rows]
