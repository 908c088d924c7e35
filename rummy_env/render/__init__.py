"""Showing a game."""

from rummy_env.render._text import render_text

__all__ = ["render_text"]
