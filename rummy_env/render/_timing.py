"""How long each view stays."""

from typing import Any

from rummy_env._support.checks import real_number
from rummy_env.render._view import View

SPEED = 1.5  # Moves a second.
FRAMES_A_SECOND = 25

_FLIGHT_FRAMES, _REARRANGING_FRAMES = 5, 15


def checked_speed(speed: Any) -> float:
    return real_number("speed", speed, 0.1, FRAMES_A_SECOND)


def seconds_for(view: View, speed: float) -> float:
    """With its cards' flight. A new deal or a rearranged table takes longer to read, a result longest."""
    return (6 if view.result else 1 if view.moves and not view.moved else 2) / speed


def flight_frames(view: View, speed: float) -> int:
    """Cards fly for at most half of a move's time, and slowly enough to follow if the table is rearranged."""
    most, moves = (_REARRANGING_FRAMES, 2) if view.moved else (_FLIGHT_FRAMES, 1)
    return min(most, int(moves * FRAMES_A_SECOND / speed / 2))
