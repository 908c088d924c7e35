"""What a notebook shows for a game."""

import io
from typing import Any

from rummy_env._support.checks import MissingExtraError, require_extra
from rummy_env.game import Game
from rummy_env.render._text import render_text
from rummy_env.render._view import view_of


def game_display(game: Game) -> dict[str, Any]:
    """The table with all cards, by media type: as text and, if pygame is there, as a picture."""
    text = {"text/plain": render_text(game)}
    try:
        require_extra("render", "A picture", "pygame")
    except MissingExtraError:
        return text
    from rummy_env.render._ink import pygame
    from rummy_env.render._picture import paint

    file = io.BytesIO()
    pygame.image.save(paint(view_of(game)), file, "png")
    return text | {"image/png": file.getvalue()}
