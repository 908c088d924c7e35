"""How long each view stays."""

from rummy_env.render._view import View

FRAMES_A_SECOND = 25

_FLIGHT_FRAMES = 5


def seconds_for(view: View, speed: float) -> float:
    """A new deal takes longer to read than a move, and a result longer still."""
    return (6 if view.result else 1 if view.moves else 2) / speed


def flight_frames(speed: float) -> int:
    """Cards fly for at most half of a move's time."""
    return min(_FLIGHT_FRAMES, int(FRAMES_A_SECOND / speed / 2))
