"""Showing a game, with all cards or as one seat sees it."""

from rummy_env.render._prompt import render_prompt
from rummy_env.render._renderer import render_image
from rummy_env.render._text import render_text

__all__ = ["render_image", "render_prompt", "render_text"]
