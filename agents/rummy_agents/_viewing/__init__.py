"""Watching episodes, replaying them, playing against agents and asking their advice."""

from rummy_agents._viewing.advice import advise
from rummy_agents._viewing.playing import play
from rummy_agents._viewing.watching import replay, watch

__all__ = ["advise", "play", "replay", "watch"]
