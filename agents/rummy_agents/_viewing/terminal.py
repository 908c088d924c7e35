"""A person's game in the terminal."""

import os

from rich.console import Console

from rummy_agents._viewing.session import PlaySession
from rummy_env._players import PlayerError
from rummy_env._support.checks import InputError, whole_number
from rummy_env.render._terminal import coloured
from rummy_env.render._text import last_move, text_of
from rummy_env.render._view import View, following

_PROMPTS = {
    "move": "Your move or its number, hint, save FILE, or quit: ",
    "deal": "Enter for the next hand, save FILE, or quit: ",
    "game": "new for another game, save FILE, or quit: ",
}


def play_in_terminal(session: PlaySession) -> None:
    console, table = Console(soft_wrap=True), _Table(session)

    def say(text: str) -> None:
        console.print(coloured(text, console))

    say(table.after([]))
    while (line := input(_PROMPTS[session.waits_for]).strip()).lower() not in ("quit", "q", "exit"):
        try:
            say(table.answer(line))
        except PlayerError:
            raise
        except (InputError, OSError) as error:
            say(str(error))


class _Table:
    """It marks what has changed since the person last saw it."""

    def __init__(self, session: PlaySession) -> None:
        self._session = session
        self._shown: View | None = None

    def answer(self, line: str) -> str:
        session = self._session
        word, _, rest = line.partition(" ")
        word, legal = word.lower(), session.legal()
        if word == "hint":
            return str(session.hint())
        if word == "save":
            file = os.path.expanduser(rest.strip().strip("'\""))  # noqa: PTH111 - it takes any text
            session.record().save(file)
            return f"Wrote {file}"
        if word == "new":
            self._shown = None
            return self.after(session.new_game())
        if word == "undo":
            session.take_back()
            return self.after([])
        if not line:
            return self.after(session.deal() if session.waits_for == "deal" else [])
        if line.isdecimal() and len(line) < 9 and legal:
            line = str(legal[whole_number("A move's number", int(line), 1, len(legal)) - 1])
        return self.after(session.play(line))

    def after(self, views: list[View]) -> str:
        """What has happened, the table, and the legal moves."""
        now = self._session.view()
        self._shown = following(self._shown, now) if self._shown else now
        moves = [f"{number:>3}) {move!s:16}" for number, move in enumerate(self._session.legal(), 1)]
        menu = ["".join(moves[start : start + 3]).rstrip() for start in range(0, len(moves), 3)]
        menu += ["Or undo, to take back the cards of this turn"] * self._session.can_take_back
        return "\n".join(
            [*(last_move(view) for view in views if view.moves), "", text_of(self._shown), *menu]
        )
