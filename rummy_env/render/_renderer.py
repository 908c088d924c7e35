"""What an environment's `render_mode` does."""

from typing import Any

from rummy_env.game import Game
from rummy_env.render._text import render_text

RENDER_MODES = ["ansi"]
FRAMES_A_SECOND = 2


class Renderer:
    """Draws games in one mode, with all cards showing or as one seat sees them."""

    def __init__(self, mode: str, seat: int | None = None) -> None:
        self.mode, self.seat = mode, seat

    def draw(self, game: Game) -> Any:
        return render_text(game, self.seat)

    def close(self) -> None:
        pass
