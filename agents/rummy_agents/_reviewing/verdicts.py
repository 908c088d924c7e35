"""What a review finds, and how it is printed."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from rummy_agents._support.text_tables import TextTable, aligned, html_table
from rummy_env._support.checks import printable

_FORMAT = "rummy-env/review"
_VERSION = 2


class Verdict(NamedTuple):
    """One move beside the reviewer's. A turn is judged as a whole, at its first move that differs.

    For all other moves the figures are 0.
    """

    move: int  # Its place in the record's `actions`.
    hand: int  # From 1.
    seat: int
    played: str
    preferred: str
    cost: float = 0.0  # The points by which `preferred` did better. It may be negative.
    noise: float = 0.0  # How far the 95% interval of `cost` reaches to each side.
    worlds: int = 0
    mistake: bool = False
    turn: int = 0  # Of the hand, from 1. A review pickled by 0.1.0 lacks it and the next two.
    played_turn: str = ""  # The rest of the turn in words, from this move on.
    preferred_turn: str = ""

    @property
    def turns(self) -> tuple[str, str]:
        """What was played and what the reviewer would have, as fully as it is known."""
        return self.played_turn or self.played, self.preferred_turn or self.preferred

    def __str__(self) -> str:
        if self.played == self.preferred:
            return f"{self.played} is the reviewer's move too"
        if not self.worlds:
            return f"{self.played} is judged with an earlier move of its turn"
        played, preferred = self.turns
        return f"The choice to {played} {effect_of(self)}. The reviewer would {preferred}"


def effect_of(verdict: Verdict) -> str:
    return f"{'gained' if verdict.cost < 0 else 'cost'} {abs(verdict.cost):.1f} ± {verdict.noise:.1f} points"


@dataclass(frozen=True)
class Review:
    """A `Verdict` for each reviewed move, in order. `str` lists the mistakes, and `text(True)` more."""

    reviewer: str
    played_on_by: str  # Who took the mover's seat in the rollouts: the reviewer, if it can.
    names: tuple[str, ...]  # By seat.
    moves: list[Verdict]
    seat: int | None = None  # If only that seat's moves were reviewed.
    hand: int | None = None  # If only that hand of a match was.

    @property
    def mistakes(self) -> list[Verdict]:
        """The verdicts on the clear mistakes."""
        return [verdict for verdict in self.moves if verdict.mistake]

    def to_dict(self) -> dict[str, Any]:
        """The result as a dictionary that `json` can write."""
        moves = [verdict._asdict() for verdict in self.moves]
        return {
            "format": _FORMAT,
            "version": _VERSION,
            **{field.name: getattr(self, field.name) for field in fields(self)},
            "names": list(self.names),
            "moves": moves,
        }

    def text(self, every_difference: bool = False) -> str:
        """Each seat's totals, and then the mistakes, or every move where the reviewer differs."""
        listed = [verdict for verdict in self.moves if verdict.worlds] if every_difference else self.mistakes
        details = (
            aligned(self._table_of(listed))
            if listed
            else f"No clear mistakes{' in that part' * bool(self._part())}."
        )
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
        part = self._part() and f" Only {self._part()} was reviewed."
        return printable(
            f"Reviewed by {self.reviewer}{stand_in}.{part} Costs are in points, with 95% intervals."
        )

    def _part(self) -> str:
        parts = {"seat": self.seat, "deal": self.hand}
        return " in ".join(f"{name} {number}" for name, number in parts.items() if number is not None)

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
                *map(str, (v.hand, v.turn or "", v.move + 1, v.seat)),
                f"{v.cost:.1f} ± {v.noise:4.1f}",
                "mistake" if v.mistake else "",
                *v.turns,
            ]
            for v in verdicts
        ]
        return [["Deal", "Turn", "Move", "Seat", "Cost", "", "Played", "The reviewer's"], *rows]
