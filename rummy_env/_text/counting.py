"""What cards count."""

from collections.abc import Sequence

from rummy_env._games.one_deck.arranging import FEWEST_POINTS, Board, arrange
from rummy_env._games.one_deck.cardsets import card_set
from rummy_env._games.one_deck.cardsets import points as points_of
from rummy_env.cards import Card
from rummy_env.rules import BaseRules


def points(cards: Sequence[Card], rules: BaseRules) -> int:
    return int(points_of(card_set(cards), getattr(rules, "ace_high", False)))


def deadwood(cards: Sequence[Card], rules: BaseRules) -> int:
    return int(points_of(arrange(card_set(cards), Board(0, 0, False, True, FEWEST_POINTS)).left, False))
