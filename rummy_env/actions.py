"""The action space: its blocks, and the text form of each move."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from rummy_env._support.checks import InputError, shown, unknown
from rummy_env.cards import DECK, JOKER, Card, parse_cards

__all__ = [
    "ACTIONS",
    "DISCARD",
    "DRAW",
    "DRAW_DISCARD",
    "DRAW_STOCK",
    "GIN_ACTIONS",
    "KNOCK",
    "LAYOFF",
    "LAYOFF_RUN",
    "LAYOFF_SET",
    "MANIPULATION_ACTIONS",
    "MELD",
    "PASS",
    "Action",
    "ActionTable",
]

DRAW_STOCK = 0
DRAW_DISCARD = 1

DRAW = slice(0, 2)
MELD = slice(2, 355)
LAYOFF = slice(355, 459)
LAYOFF_SET = slice(355, 407)
LAYOFF_RUN = slice(407, 459)
DISCARD = slice(459, 511)

# Only Gin has these two.
KNOCK = 511
PASS = 512


class Action(NamedTuple):
    """What an action does: `Action("layoff", ("7c",), "run")` prints as `layoff 7c run`."""

    verb: str
    cards: tuple[Card, ...] = ()
    place: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.verb, *self.cards, self.place)))


class ActionTable(tuple[Action, ...]):
    """A game's actions, each at its number."""

    _has_jokers = False  # Released pickles lack it.

    def __init__(self, actions: Sequence[Action]) -> None:
        self._numbers = {(a.verb, tuple(sorted(a.cards)), a.place): n for n, a in enumerate(self)}
        self._examples = {action.verb: str(action) for action in reversed(self)}
        self._places = {action.place for action in self}
        self._has_jokers = any(JOKER in action.cards for action in self)

    def parse(self, text: str) -> int:
        """The number of a move such as `"meld 7h, 7C 7♦"`."""
        verb, *words = text.lower().replace(",", " ").split() or [""]
        if verb not in self._examples:
            raise unknown("move", verb, reversed(self._examples))
        place = words.pop() if words and words[-1] in self._places else ""
        try:
            return self._numbers[verb, tuple(sorted(parse_cards(words, jokers=self._has_jokers))), place]
        except InputError as error:
            problem = str(error)
        except KeyError:
            problem = "a meld is a set, or a run of 3 to 11 cards" if verb == "meld" else "it is incomplete"
            if self._examples[verb] == verb:
                problem = "the word stands alone"
            elif any("=" in word for word in words):
                problem = "a joker is played as Jo, and named after the turn's end"
        raise InputError(f"{shown(text)} is not a move like '{self._examples[verb]}': {problem}")


def _melds() -> list[tuple[Card, ...]]:
    """Sets by rank; then runs by suit, length and lowest card. Rank 13 is the ace above the king."""
    sets = [cards for rank in range(13) for size in (3, 4) for cards in combinations(DECK[rank::13], size)]
    runs = [
        tuple(DECK[13 * suit + rank % 13] for rank in range(low, low + length))
        for suit in range(4)
        for length in range(3, 12)
        for low in range(15 - length)
    ]
    return sets + runs


ACTIONS = ActionTable(
    [
        Action("draw", place="stock"),
        Action("draw", place="discard"),
        *(Action("meld", cards) for cards in _melds()),
        *(Action("layoff", (card,), place) for place in ("set", "run") for card in DECK),
        *(Action("discard", (card,)) for card in DECK),
    ]
)
GIN_ACTIONS = ActionTable([*ACTIONS, Action("knock"), Action("pass")])
MANIPULATION_ACTIONS = ActionTable(
    [
        *(Action("play", (card,)) for card in (*DECK, JOKER)),
        *(Action("name", (card,)) for card in DECK),
        Action("draw", place="stock"),
        Action("end"),
        Action("knock"),
    ]
)
