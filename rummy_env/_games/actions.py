"""A game's actions, and the text form of each."""

from collections.abc import Sequence
from typing import NamedTuple

from rummy_env._support.checks import InputError, short_repr, unknown
from rummy_env.cards import JOKER, Card, parse_cards


class Action(NamedTuple):
    """What an action does: `Action("layoff", ("7c",), "run")` prints as `layoff 7c run`."""

    verb: str
    cards: tuple[Card, ...] = ()
    place: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.verb, *self.cards, self.place)))


class ActionTable(tuple[Action, ...]):
    """A game's actions, each at its number."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self._numbers = {(a.verb, tuple(sorted(a.cards)), a.place): n for n, a in enumerate(self)}
        self._examples = {action.verb: str(action) for action in reversed(self)}
        self._places = {action.place for action in self}

    def parse(self, text: str) -> int:
        """The number of a move such as `"meld 7h, 7C 7♦"`."""
        verb, *words = text.lower().replace(",", " ").split() or [""]
        if verb not in self._examples:
            raise unknown("move", verb, reversed(self._examples))
        place = words.pop() if words and words[-1] in self._places else ""
        has_jokers = ("play", (JOKER,), "") in self._numbers
        try:
            return self._numbers[verb, tuple(sorted(parse_cards(words, jokers=has_jokers))), place]
        except InputError as error:
            problem = str(error)
        except KeyError:
            problem = (
                "a meld is a set, or a run of 3 to 11 cards"
                if verb == "meld"
                else "it has too few or too many words"
            )
            if self._examples[verb] == verb:
                problem = f"{verb} takes no cards"
            elif any("=" in word for word in words):
                problem = "play a joker as Jo, and say which card it stands for after you end the turn"
        raise InputError(f"{short_repr(text)} is not a move like '{self._examples[verb]}': {problem}")
