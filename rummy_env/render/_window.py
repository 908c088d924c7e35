"""A window that shows frames, or plays a record."""

import math
import os
import sys
import time
import warnings

from rummy_env.records import Record
from rummy_env.render._ink import Surface, pygame
from rummy_env.render._layout import SIZE
from rummy_env.render._picture import flight, paint
from rummy_env.render._timing import FRAMES_A_SECOND, flight_frames, seconds_for
from rummy_env.render._view import count_views, views_of

os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # Or SIGTERM would close the window, and nothing else.

_SECONDS_BETWEEN_LOOKS = 0.04


def has_display() -> bool:
    """SDL falls back to a driver that shows nothing, and servers often ask for one."""
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))
    if sys.platform not in ("win32", "darwin") and not named:
        return False
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in ("dummy", "offscreen")


class Window:
    """It keeps nothing of pygame's, so an environment with a window can still be copied."""

    def __init__(self) -> None:
        self.closed = False

    def show(self, frame: Surface, seconds: float) -> int | None:
        """Show a frame for so long, or until a key is pressed, which it gives. Escape and Q close it."""
        if self.closed:
            return None
        screen = pygame.display.get_surface() if pygame.display.get_init() else None
        screen = screen or _open()
        screen.blit(frame, (0, 0))
        end = time.monotonic() + seconds
        while True:
            pygame.display.flip()
            time.sleep(min(max(end - time.monotonic(), 0), _SECONDS_BETWEEN_LOOKS))
            events = pygame.event.get()
            key = next((event.key for event in events if event.type == pygame.KEYDOWN), None)
            if key in (pygame.K_ESCAPE, pygame.K_q) or any(event.type == pygame.QUIT for event in events):
                self.close()
            if self.closed or key is not None or time.monotonic() >= end:
                return key

    def close(self) -> None:
        self.closed = True
        pygame.display.quit()


def _open() -> Surface:
    pygame.display.init()
    pygame.display.set_caption("Rummy")
    os.environ.setdefault("PYGAME_FORCE_SCALE", "photo")  # Smooth, when the window is resized.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "no fast renderer")  # The slow one is fast enough.
        return pygame.display.set_mode(SIZE, pygame.SCALED | pygame.RESIZABLE)


def show_in_window(record: Record, seat: int | None, speed: float) -> None:
    """Space pauses, the arrows step, and the last view stays until the window is closed."""
    window, coming, last = Window(), views_of(record, seat), count_views(record) - 1
    views, at, playing, since = [next(coming)], 0, True, time.monotonic()
    try:
        while not window.closed:
            frame = paint(views[at])
            left = since + seconds_for(views[at], speed) - time.monotonic()
            key = window.show(frame, left if playing and at < last else math.inf)
            since = time.monotonic()
            playing = not playing if key == pygame.K_SPACE else playing and key is None
            if key in (pygame.K_LEFT, pygame.K_HOME):
                at = max(at - 1, 0) if key == pygame.K_LEFT else 0
            elif (key == pygame.K_RIGHT or playing) and at < last:
                at += 1
                if at == len(views):
                    views.append(next(coming))
                flies = playing or views[at].moved
                for frame in flight(
                    views[at - 1], views[at], flight_frames(views[at], speed) if flies else 0
                ):
                    playing &= window.show(frame, 1 / FRAMES_A_SECOND) is None
    finally:
        window.close()
