"""`play`: a person against agents."""

from __future__ import annotations

import os
import secrets
import sys
import warnings
import webbrowser
from collections.abc import Sequence
from contextlib import suppress

from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import strongest
from rummy_agents._viewing.opinions import fill_seats
from rummy_agents._viewing.session import PlaySession
from rummy_agents._viewing.terminal import play_in_terminal
from rummy_agents._viewing.watching import Replay
from rummy_env._support.checks import require_extra, whole_number
from rummy_env._support.files import PathLike
from rummy_env.render._saving import checked_output
from rummy_env.render._timing import SPEED, checked_speed
from rummy_env.rules import BaseRules


def play(
    *opponents: AgentLike | Sequence[AgentLike],
    rules: BaseRules | None = None,
    seed: int | None = None,
    seat: int = 0,
    hint: AgentLike | None = None,
    out: PathLike | None = None,
    terminal: bool = False,
    port: int = 0,
    browser: bool = True,
    speed: float = SPEED,
) -> Replay:
    """Play against these agents until you quit. Gives your last game.

    If the rules have more seats, the last agent fills them. `hint` is the agent that hints come from.
    Both are by default the game's strongest. `out` is a record that is kept up to date as you play.
    The page is served on this machine alone, at the address that is printed, which holds a secret token.
    """
    agents, rules = fill_seats(opponents, rules, people=1)
    seat, port = whole_number("seat", seat, 0, rules.players - 1), whole_number("port", port, 0, 65535)
    seed = secrets.randbits(64) if seed is None else whole_number("seed", seed, 0)
    speed, file = checked_speed(speed), None if out is None else checked_output(out, [".json"])
    if not terminal:
        require_extra("web", "Playing in the browser", "starlette", "uvicorn")
    elif port or speed != SPEED:
        warnings.warn("The port and the speed are for the browser: the terminal uses neither.", stacklevel=2)
    adviser = strongest(rules) if hint is None else hint
    session = PlaySession(agents, rules, seat, seed, adviser, file, turn_up=not terminal)
    with suppress(KeyboardInterrupt, EOFError):
        if terminal:
            play_in_terminal(session)
        else:
            _in_browser(session, port, browser, speed)
    return session.last_played()


def _in_browser(session: PlaySession, port: int, browser: bool, speed: float) -> None:
    from rummy_agents._viewing.server import serving

    with serving(session, port, speed) as site:
        print(f"Play at {site.address} (Ctrl-C stops)", flush=True)
        has_desktop = sys.platform in ("win32", "darwin") or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        if browser and has_desktop:
            webbrowser.open(site.launch_address)
        while not site.stopped.wait(0.2):  # Windows hears no Ctrl-C during one long wait.
            pass
