"""What a `render_mode` or a notebook shows of a game. pygame is imported only when a picture is asked for."""

import importlib.util
import io
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from rummy_env._support.checks import require, require_extra
from rummy_env.game import Game
from rummy_env.render._text import render_text
from rummy_env.render._view import view_of

if TYPE_CHECKING:
    from rummy_env.render._window import Window

RENDER_MODES = ["ansi", "human", "rgb_array"]
STEPS_A_SECOND = 2  # An environment draws one frame for each step.

_RESULT_SECONDS = 2


def render_image(
    game: Game, seat: int | None = None, names: Sequence[str] | None = None
) -> NDArray[np.uint8]:
    """The table as an array of shape (720, 1280, 3), with all cards showing or as `seat` sees it."""
    require_extra("render", "A picture", "pygame")
    from rummy_env.render._picture import paint, pixels

    return pixels(paint(view_of(game, seat, names)))


def game_display(game: Game) -> dict[str, Any]:
    """The table with all cards, by media type: as text and, if pygame is there, as a picture."""
    text = {"text/plain": render_text(game)}
    if importlib.util.find_spec("pygame") is None:
        return text
    from rummy_env.render._ink import pygame
    from rummy_env.render._picture import paint

    file = io.BytesIO()
    pygame.image.save(paint(view_of(game)), file, "png")
    return text | {"image/png": file.getvalue()}


class Renderer:
    """Draws games in one mode, with all cards showing or as one seat sees them.

    It needs pygame only once it draws: libraries ask for `rgb_array` by themselves, and never render.
    """

    def __init__(self, mode: str, seat: int | Literal["learner"] | None = None) -> None:
        self.mode, self.seat = mode, seat
        self._window: Window | None = None

    def draw(self, game: Game, learner: int | None = None) -> Any:
        """`learner` is the learner's seat in this game, in an environment that has one."""
        require(
            self.seat != "learner" or learner is not None,
            "render_seat='learner' is for one-seat environments: here, give a seat's number",
        )
        seat = learner if self.seat == "learner" else self.seat
        if self.mode == "human":
            return self._show(game, seat)
        return render_text(game, seat) if self.mode == "ansi" else render_image(game, seat)

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None

    def _show(self, game: Game, seat: int | None) -> None:
        require_extra("render", "render_mode='human'", "pygame")
        from rummy_env.render._picture import paint
        from rummy_env.render._window import Window, has_display

        if self._window is None and not has_display():
            warnings.warn("There is no display, so render_mode='human' prints the table.", stacklevel=1)
            print(render_text(game, seat), end="\n\n")
            return
        self._window = self._window or Window()
        if not self._window.closed:
            view = view_of(game, seat)
            self._window.show(paint(view), _RESULT_SECONDS if view.result else 1 / STEPS_A_SECOND)
