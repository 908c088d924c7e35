"""`watch` and `replay`."""

from __future__ import annotations

import importlib.util
import sys
import warnings
from collections.abc import Sequence

from rummy_agents._players.agent import AgentLike
from rummy_agents._players.seeding import seeded_for
from rummy_agents._reviewing import Review
from rummy_agents._support.progress import progress_bar
from rummy_agents._viewing.opinions import AgentSeats, fill_seats
from rummy_agents._viewing.reviews import commentary_of
from rummy_env._support.checks import one_of, require_extra, whole_number
from rummy_env._support.files import PathLike
from rummy_env.game import Game
from rummy_env.records import Record, as_record
from rummy_env.render._commentary import Commentary
from rummy_env.render._pages import inline, replay_page
from rummy_env.render._saving import checked_output, save_record
from rummy_env.render._terminal import show_in_terminal
from rummy_env.render._timing import SPEED, checked_speed
from rummy_env.render._view import checked_seat, count_views
from rummy_env.rules import BaseRules


class Replay(Record):
    """A record with the seat and the speed that its pages and videos have."""

    seat: int | None = None  # Whose view it shows; by default, all cards.
    speed = SPEED
    review: Review | None = None  # Its page marks the mistakes.
    _own_commentary: Commentary | None = None  # For a page with no review.

    def save(self, path: PathLike, *, progress: bool = False) -> None:
        """Write a `.gif`, an `.mp4`, an `.html` page or a `.json` record."""
        with progress_bar("Drawing", count_views(self), progress) as update:
            save_record(self, path, self.seat, self.speed, self._commentary(), update)

    def to_html(self) -> str:
        """One page that needs no other file and no network."""
        return replay_page(self, self.seat, checked_speed(self.speed), self._commentary())

    def _commentary(self) -> Commentary | None:
        return self._own_commentary if self.review is None else commentary_of(self.review, self.seat)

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

    Agents are specs or live players. If the rules have more seats, the last agent fills them.
    The deals are those of `Game(rules, seed)`.
    """
    players, rules = fill_seats(agents, rules)
    game = Game(rules, whole_number("seed", seed, 0))
    _checked_show(out, speed, show)
    checked_seat(seat, game)
    seated = AgentSeats(dict(enumerate(players)), rules, seed, sample)
    with seeded_for(seated.agents.values(), seed), progress_bar("Playing", 100, progress) as update:
        while not game.is_over:
            seated.move(game)
            update(_percent_played(game), f"deal {game.hands_played + 1:,}, turn {game.turn + 1:,}")
    episode = Replay(game, seated.names, seated.opinions, seated.value_notes)
    return replay(episode, out, seat=seat, speed=speed, show=show, progress=progress)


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
    source = as_record(record, "replay")
    result = Replay(source.end(), source.names, source.opinions, source.value_notes)
    result.review = getattr(source, "review", None)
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


def _percent_played(game: Game) -> int:
    """Of the way to the nearest limit. The episode may end sooner."""
    rules = game.rules
    hands = (game.hands_played + game.turn / rules.max_turns) / (rules.deals or 1)
    if not rules.target_score:
        return int(100 * hands)
    return min(int(100 * max(hands * bool(rules.deals), max(game.scores) / rules.target_score)), 99)


def _checked_show(out: PathLike | None, speed: float, show: str | None) -> str | None:
    checked_speed(speed)
    show = None if show is None else one_of("show", show, ("auto", "window", "terminal"))
    if show == "window":
        require_extra("render", "A window", "pygame")
    if out is not None:
        checked_output(out)
    return show


def _can_open_window() -> bool:
    problem = "A window needs the extra `render`"
    if importlib.util.find_spec("pygame"):
        from rummy_env.render._window import has_display

        problem = "" if has_display() else "There is no display"
    if problem:
        warnings.warn(f"{problem}, so this goes to the terminal.", stacklevel=3)
    return not problem
