"""A function from a prompt to text, as a player."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

from rummy_agents._language.replies import final_answer
from rummy_env._support.checks import IllegalMoveError, InputError, flag, require, short_repr, whole_number
from rummy_env._text.said_turns import read_turn
from rummy_env.game import Game, episode_of
from rummy_env.players import require_move
from rummy_env.render._prompt import prompt_of, with_legal_moves

_MOST_PLANNED = 10_000
_REQUEST = (
    "You may reason first. End with one line: 'Final answer: ' and then your move, "
    "or several moves of this turn with ; between them. A draw from the stock stands alone."
)


class TextPlayer:
    """A player that calls `ask(prompt)` and reads its move from the text that comes back.

    An answer that is no legal move is asked for again with the reason, up to `tries` times in all; after that
    the move is illegal. `retries` counts the repeated questions. With `legal_moves=False`, the prompt does
    not list the legal moves. Under `evaluate(..., workers=N)`, several threads call `ask` at once.

    Each prompt holds all that its seat knows, so `ask` needs no memory. If it is an object that keeps a
    conversation, give it `has_memory = True`, and each seat gets a copy of it.
    """

    def __init__(
        self, ask: Callable[[str], str], *, tries: int = 3, legal_moves: bool = True, name: str | None = None
    ) -> None:
        require(callable(ask), f"TextPlayer takes a function from a prompt to text, not {short_repr(ask)}")
        self.ask, self.name = ask, name or getattr(ask, "__name__", type(ask).__name__)
        self.tries, self.legal_moves = whole_number("tries", tries, 1), flag("legal_moves", legal_moves)
        inner = ask.func if isinstance(ask, partial) else ask
        owner = getattr(inner, "__self__", inner)
        self.has_memory = any(getattr(one, "has_memory", False) for one in (ask, owner))
        require(
            not (self.has_memory and isinstance(ask, FunctionType)),
            f"Each seat needs its own copy of a memory, and the function {self.name} cannot be copied. "
            "Keep the conversation in an object with has_memory = True",
        )
        options = ["without legal moves"] * (not self.legal_moves) + [f"tries={tries}"] * (tries != 3)
        self.version = ", ".join(options) or None
        self._retries: Counter[int] = Counter()  # By thread.
        # The later moves of answers, by thread and prompt. Each is played once.
        self._planned: OrderedDict[tuple[int, str], int] = OrderedDict()

    @property
    def retries(self) -> int:
        """How often the player has had to ask again."""
        return sum(list(self._retries.values()))

    def retries_in_this_thread(self) -> int:
        return self._retries[threading.get_ident()]

    def act(self, game: Game) -> int:
        """The next action of the player to move."""
        require_move(game)
        thread, prompt = threading.get_ident(), self._prompt(game)
        if (planned := self._planned.pop((thread, prompt), None)) is not None:
            return planned
        first, *later = self._turn(game, prompt)
        trial = game.copy()
        trial.play(first)
        for action in later:
            self._planned[thread, self._prompt(trial)] = action
            trial.play(action)
        while len(self._planned) > _MOST_PLANNED:
            self._planned.popitem(last=False)
        return first

    def __repr__(self) -> str:
        return f"<text player {self.name}>"

    def _prompt(self, game: Game) -> str:
        if self.legal_moves:
            return prompt_of(game, game.player, with_legal_moves(f"{_REQUEST} The legal moves are:", game))
        # One example of each verb, whether it is legal here or not.
        examples = {(action.verb, action.place): f"'{action}'" for action in reversed(game.actions)}
        return prompt_of(
            game, game.player, f"{_REQUEST} Moves look like {', '.join(reversed(examples.values()))}."
        )

    def _turn(self, game: Game, prompt: str) -> list[int]:
        episode, refusals = episode_of(game), ""
        for attempt in range(self.tries):
            self._retries[threading.get_ident()] += attempt > 0
            reply: Any = self.ask(refusals + prompt)
            if not isinstance(reply, str | None):  # Some clients give None for an empty reply.
                raise TypeError(f"ask must return text, not {short_repr(reply)}")
            try:
                return read_turn(episode, final_answer(episode, reply or ""))
            except InputError as error:
                ending = (reply or "").strip()[-200:]
                problem = f"answer that ended with {ending!r} was refused. {error}"
                refusals += f"Your {problem}.\n\n"
        raise IllegalMoveError(f"On its last try, the {problem}")
