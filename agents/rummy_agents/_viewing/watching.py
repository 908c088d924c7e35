"""`watch` and `replay`."""

import importlib.util
import os
import sys
import warnings
from collections.abc import Sequence

from rummy_agents._players.agent import AgentLike
from rummy_agents._reviewing import Review
from rummy_agents._support.progress import progress_bar
from rummy_agents._viewing.opinions import AgentSeats, agent_list, rules_for, seeded_for
from rummy_agents._viewing.reviews import remarks_of
from rummy_env._support.checks import one_of, require, require_extra, shown, whole_number
from rummy_env._support.files import PathLike, write_atomically
from rummy_env.game import Game
from rummy_env.records import Record
from rummy_env.render._pages import inline, replay_page
from rummy_env.render._saving import VIDEOS, checked_output, save_record
from rummy_env.render._terminal import show_in_terminal
from rummy_env.render._timing import SPEED, checked_speed
from rummy_env.render._view import checked_seat, count_views
from rummy_env.rules import BaseRules


class Replay(Record):
    """A record with the seat and the speed that its pages and videos have."""

    seat: int | None = None  # Whose view it shows; by default, all cards.
    speed = SPEED
    review: Review | None = None  # Its page marks the mistakes.

    def save(self, path: PathLike, *, progress: bool = False) -> None:
        """Write a `.gif`, an `.mp4`, an `.html` page or a `.json` record."""
        path = checked_output(path)
        if path.suffix.lower() == ".html":
            write_atomically(path, self.to_html())
            return
        with progress_bar("Drawing", count_views(self), progress and path.suffix.lower() in VIDEOS) as update:
            save_record(self, path, self.seat, self.speed, update)

    def to_html(self) -> str:
        """One page that needs no other file and no network."""
        remarks = None if self.review is None else remarks_of(self.review, self)
        return replay_page(self, self.seat, checked_speed(self.speed), remarks)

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
    show = _checked_show(out, speed, show)
    checked_seat(seat, game)
    seated = AgentSeats(dict(enumerate(players)), game.rules, seed, sample)
    with seeded_for(seated.agents.values(), seed):
        while not game.is_over:
            seated.move(game)
    return _present(
        Replay(game, seated.names, seated.opinions, seated.value_notes), out, seat, speed, show, progress
    )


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
    show = _checked_show(out, speed, show)
    if isinstance(record, Record):
        result = Replay(record.end(), record.names, record.opinions, record.value_notes)
        result.review = getattr(record, "review", None)
    elif isinstance(record, str | os.PathLike):
        result = Replay.load(record)
    else:
        require(isinstance(record, Game), f"replay takes a record, its path or a Game, not {shown(record)}")
        result = Replay(record)
    return _present(result, out, seat, speed, show, progress)


def _checked_show(out: PathLike | None, speed: float, show: str | None) -> str | None:
    checked_speed(speed)
    show = None if show is None else one_of("show", show, ("auto", "window", "terminal"))
    if show == "window":
        require_extra("render", "A window", "pygame")
    if out is not None:
        checked_output(out)
    return show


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
