"""`watch` and `replay`."""

import importlib.util
import os
import sys
import tempfile
import warnings
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import Any

from rummy_agents._players.agent import AgentLike
from rummy_agents._support.progress import progress_bar
from rummy_agents._viewing.opinions import AgentSeats, agent_list, rules_for
from rummy_env._support.checks import InputError, one_of, require, require_extra, shown, whole_number
from rummy_env._support.files import PathLike, write_atomically
from rummy_env.game import Game
from rummy_env.records import Record
from rummy_env.render._pages import inline, replay_page
from rummy_env.render._terminal import show_in_terminal
from rummy_env.render._view import checked_seat, count_views
from rummy_env.rules import BaseRules

SPEED = 1.5  # Moves a second.

_NEEDS = {".gif": ("pygame", "PIL"), ".mp4": ("pygame", "imageio_ffmpeg"), ".html": (), ".json": ()}


class Replay(Record):
    """A record that a notebook shows as a page, and that also saves as a page or a video."""

    seat: int | None = None  # Whose view it shows; by default, all cards.
    speed = SPEED

    def save(self, path: PathLike, *, progress: bool = False) -> None:
        """Write a `.gif`, an `.mp4`, an `.html` page or a `.json` record."""
        path = checked_output(path)
        if path.suffix.lower() == ".json":
            super().save(path)
        elif path.suffix.lower() == ".html":
            write_atomically(path, self.to_html())
        else:
            from rummy_env.render._video import write_video

            with progress_bar("Drawing", count_views(self), progress) as update:
                write_video(self, path, self.seat, self.speed, update)

    def to_html(self) -> str:
        """One page that needs no other file and no network."""
        return replay_page(self, self.seat, self.speed)

    def _repr_html_(self) -> str:
        return inline(self.to_html())


def watch(
    *agents: AgentLike | Sequence[AgentLike],
    rules: BaseRules | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    seat: int | None = None,
    speed: float = SPEED,
    show: str | None = "auto",
    sample: bool = False,
    progress: bool = False,
) -> Replay:
    """Play one episode with an agent in each seat, and show it as `replay` does.

    Agents are specs or live players. The deals are those of `Game(rules, seed)`.
    """
    players = agent_list(agents)
    game = Game(rules_for(rules, len(players)), whole_number("seed", seed, 0))
    _check_showing(out, speed, show)
    checked_seat(seat, game)
    seated = AgentSeats(dict(enumerate(players)), game.rules, seed, sample)
    while not game.is_over:
        seated.move(game)
    return _present(Replay(game, seated.names, seated.opinions), out, seat, speed, show, progress)


def replay(
    record: Record | Game | PathLike,
    out: PathLike | None = None,
    *,
    seat: int | None = None,
    speed: float = SPEED,
    show: str | None = "auto",
    progress: bool = False,
) -> Replay:
    """Show a record, a record's file or a game so far, with all cards or as `seat` saw it.

    `out` is a `.gif`, `.mp4`, `.html` or `.json` file, and `speed` is in moves a second. `show` is
    `"window"`, `"terminal"` or `None`. By default it is the window, or the terminal if there is no
    display, and neither if there is an `out` or a notebook to show the result.
    """
    _check_showing(out, speed, show)
    if isinstance(record, Record):
        result = Replay(record.end(), record.names, record.opinions)
    elif isinstance(record, str | os.PathLike):
        result = Replay.load(record)
    else:
        require(isinstance(record, Game), f"replay takes a record, its path or a Game, not {shown(record)}")
        result = Replay(record)
    return _present(result, out, seat, speed, show, progress)


def checked_output(out: PathLike, formats: Sequence[str] = tuple(_NEEDS)) -> Path:
    """A path that we know how to write and are allowed to."""
    require(isinstance(out, str | os.PathLike), f"out must be a path, not {shown(out)}")
    path = Path(out)
    suffix = path.suffix.lower()
    require(suffix in formats, f"Unknown output format of {str(out)!r}: end it in {', '.join(formats)}")
    require_extra("render", f"Writing {suffix}", *_NEEDS[suffix])
    try:
        require(not path.is_dir(), f"Cannot write {out}: it is a folder")
        require(path.parent.is_dir(), f"Cannot write {out}: there is no folder {path.parent}")
        require(os.access(path, os.W_OK) or not path.exists(), f"Cannot write {out}: it is read-only")
        tempfile.NamedTemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}") from None
    return path


def checked_speed(speed: Any) -> float:
    usable = isinstance(speed, Real) and not isinstance(speed, bool) and 0.1 <= speed <= 25  # type: ignore[operator]
    require(usable, f"speed must be from 0.1 to 25 moves a second, not {shown(speed)}")
    return float(speed)


def _check_showing(out: PathLike | None, speed: float, show: str | None) -> None:
    checked_speed(speed)
    if show is not None and one_of("show", show, ("auto", "window", "terminal")) == "window":
        require_extra("render", "A window", "pygame")
    if out is not None:
        checked_output(out)


def _present(
    result: Replay, out: PathLike | None, seat: int | None, speed: float, show: str | None, progress: bool
) -> Replay:
    result.seat, result.speed = checked_seat(seat, result.end()), float(speed)
    if out is not None:
        result.save(out, progress=progress)
    if show is None or (show == "auto" and (out is not None or "ipykernel" in sys.modules)):
        return result
    if show != "terminal" and _can_open_window():
        from rummy_env.render._window import show_in_window

        show_in_window(result, result.seat, result.speed)
    else:
        show_in_terminal(result, result.seat, result.speed)
    return result


def _can_open_window() -> bool:
    if importlib.util.find_spec("pygame") is None:
        warnings.warn("A window needs the extra `render`, so this goes to the terminal.", stacklevel=4)
        return False
    from rummy_env.render._window import has_display

    if has_display():
        return True
    warnings.warn("There is no display, so this goes to the terminal.", stacklevel=4)
    return False
