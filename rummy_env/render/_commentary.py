"""What a replay page says beside the moves: a review's verdicts, or why a hand is among an agent's worst.

In these texts `player 0` stands for that seat's name, `{agent}` for the commentary's agent, and `**` encloses
bold words. No name is ever part of a text.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Remark:
    step: int  # How many moves have been played, with this one.
    seat: int
    text: str
    points: float | None = None  # What the move cost, if it gets a mark on the timeline.


@dataclass(frozen=True)
class Commentary:
    about: str  # It stays in view.
    agent: str
    remarks: list[Remark]
    mark_name: str
    no_marks: str = ""  # What the page says if no move is marked.
    ending: str = ""  # What it says after the last move.
    agents_seat: int | None = None  # It is labelled as such.
    first_deal: int = 1  # The number that the page gives to deal 1.
