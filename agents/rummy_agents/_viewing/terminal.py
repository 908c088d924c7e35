"""A person's game in the terminal."""

import os

from rich.console import Console

from rummy_agents._viewing.session import PlaySession
from rummy_env._support.checks import InputError, whole_number
from rummy_env.players import PlayerError
from rummy_env.render._terminal import coloured
from rummy_env.render._text import last_move, text_of
from rummy_env.render._view import View

_PROMPTS = {
    "move": "Your move or its number, hint, save FILE, or quit: ",
    "deal": "Enter for the next hand, save FILE, or quit: ",
    "game": "new for another game, save FILE, or quit: ",
}


def play_in_terminal(session: PlaySession) -> None:
    console = Console(soft_wrap=True)
    console.print(coloured(_report(session, []), console))
    while (line := input(_PROMPTS[session.waits_for]).strip()).lower() not in ("quit", "q", "exit"):
        try:
            answer = _answer(session, line)
        except PlayerError:
            raise
        except (InputError, OSError) as error:
            answer = str(error)
        console.print(coloured(answer, console))


def _answer(session: PlaySession, line: str) -> str:
    word, _, rest = line.partition(" ")
    word, legal = word.lower(), session.legal()
    if word == "hint":
        return str(session.hint())
    if word == "save":
        file = os.path.expanduser(rest.strip().strip("'\""))  # noqa: PTH111 - it takes any text
        session.record().save(file)
        return f"Wrote {file}"
    if word == "new":
        return _report(session, session.new_game())
    if word == "undo":
        session.take_back()
        return _report(session, [])
    if not line:
        return _report(session, session.deal() if session.waits_for == "deal" else [])
    if line.isdecimal() and len(line) < 9 and legal:
        line = str(legal[whole_number("A move's number", int(line), 1, len(legal)) - 1])
    return _report(session, session.play(line))


def _report(session: PlaySession, views: list[View]) -> str:
    """What has happened, the table, and the legal moves."""
    moves = [f"{number:>3}) {move!s:16}" for number, move in enumerate(session.legal(), 1)]
    menu = ["".join(moves[start : start + 3]).rstrip() for start in range(0, len(moves), 3)]
    menu += ["Or undo, to take back your moves since the draw"] * session.can_take_back
    table = text_of(views[-1] if views else session.view())
    return "\n".join([*(last_move(view) for view in views if view.moves), "", table, *menu])
