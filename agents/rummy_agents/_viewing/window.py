"""A record in a window."""

import math

from rummy_agents._viewing.timing import FRAMES_A_SECOND, flight_frames, seconds_for
from rummy_env.records import Record
from rummy_env.render._ink import pygame
from rummy_env.render._picture import flight, paint
from rummy_env.render._view import count_views, views_of
from rummy_env.render._window import Window


def show_in_window(record: Record, seat: int | None, speed: float) -> None:
    """Space pauses, the arrows step, and the last view stays until the window is closed."""
    window, coming, last = Window(), views_of(record, seat), count_views(record) - 1
    views, at, playing = [next(coming)], 0, True
    try:
        while not window.closed:
            key = window.show(
                paint(views[at]), seconds_for(views[at], speed) if playing and at < last else math.inf
            )
            playing = not playing if key == pygame.K_SPACE else playing and key is None
            if key in (pygame.K_LEFT, pygame.K_HOME):
                at = max(at - 1, 0) if key == pygame.K_LEFT else 0
            elif (key == pygame.K_RIGHT or playing) and at < last:
                at += 1
                if at == len(views):
                    views.append(next(coming))
                for frame in flight(views[at - 1], views[at], flight_frames(speed) if playing else 0):
                    playing &= window.show(frame, 1 / FRAMES_A_SECOND) is None
    finally:
        window.close()
