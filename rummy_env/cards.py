"""Cards, their order and their text form."""

import re
from collections.abc import Iterable

from rummy_env._support.checks import InputError, short_repr

__all__ = ["DECK", "JOKER", "RANKS", "SUITS", "Card", "parse_cards"]

RANKS = "A23456789TJQK"
SUITS = "cdhs"

# Suit symbols as keyboards and phones type them, some with a variation selector behind.
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


class Card(str):
    """A card. It is its own text, rank then suit, so `Card("10♦") == "Td"`."""

    __slots__ = ()

    def __new__(cls, text: str) -> "Card":
        plain = text.translate(_SYMBOLS).strip().replace("10", "T") if isinstance(text, str) else ""
        if len(plain) != 2 or plain[0].upper() not in RANKS or plain[1].lower() not in SUITS:
            raise InputError(f"{short_repr(text)} is not a card: write a rank and a suit, as in Ac, 7h or Td")
        return super().__new__(cls, plain[0].upper() + plain[1].lower())

    @property
    def rank(self) -> int:
        """0 for an ace, up to 12 for a king."""
        return RANKS.index(self[0])

    @property
    def suit(self) -> int:
        """0 to 3: clubs, diamonds, hearts, spades."""
        return SUITS.index(self[1])

    @property
    def face(self) -> "Card | None":
        """The card that this counts as in a meld: itself, or a joker's name if it has one."""
        return self

    @property
    def id(self) -> int:
        """The card's place in `DECK`, in every slice of an observation and in every block of actions."""
        return 13 * self.suit + self.rank


DECK = tuple(Card(rank + suit) for suit in SUITS for rank in RANKS)


class _Joker(Card):
    """`Jo`, or on the table `Jo=7h`. A named one has the rank and suit of the card that it stands for."""

    __slots__ = ()

    def __new__(cls, text: str) -> "_Joker":
        _, equals, name = text.partition("=")
        return str.__new__(cls, f"Jo={Card(name)}" if equals else "Jo")

    @property
    def face(self) -> Card | None:
        return Card(self[3:]) if len(self) > 2 else None

    @property
    def rank(self) -> int:
        return self.face.rank if self.face else len(RANKS)

    @property
    def suit(self) -> int:
        return self.face.suit if self.face else len(SUITS)

    @property
    def id(self) -> int:
        return len(DECK)


JOKER: Card = _Joker("Jo")  # Only Manipulation has jokers.


def parse_cards(cards: str | Iterable[str], *, jokers: bool = False) -> list[Card]:
    """Read cards from text such as `"7c, 10D 7♥"`, or from a list of single cards.

    With `jokers`, `Jo` and `Jo=7h` are cards too.
    """
    if isinstance(cards, str):
        cards = re.findall(r"[^\s,]+", "=".join(part.strip() for part in cards.split("=")))
    elif not isinstance(cards, Iterable):
        raise InputError(f"Expected cards such as '7c 8c Kd', not {short_repr(cards)}")
    return [_Joker(card) if jokers and _is_joker(card) else Card(card) for card in cards]


def _is_joker(text: object) -> bool:
    return isinstance(text, str) and text.partition("=")[0].strip().lower() in ("jo", "joker", "🃏")


def _in_meld_order(cards: Iterable[Card]) -> tuple[Card, ...]:
    """A set by suit, or a run from its low end: an ace that only follows the king comes last."""
    ordered = sorted(cards, key=lambda card: card.id)
    ranks = {card.rank for card in ordered}
    if {0, 12} <= ranks and 1 not in ranks:
        ordered.append(ordered.pop(0))
    return tuple(ordered)
