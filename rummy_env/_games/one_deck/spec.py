"""The part of a `GameSpec` that is the same in every game of one deck."""

import functools
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import groupby
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np

from rummy_env._engine.table import Table, Tables
from rummy_env._games.one_deck import layout
from rummy_env._games.one_deck.arranging import FEWEST_POINTS, Board, arrange, least_points
from rummy_env._games.one_deck.cardsets import card_set, cards_in, deck_set, points
from rummy_env._games.one_deck.encodings import CardsEncoding, RankedEncoding
from rummy_env._games.one_deck.features import offsets_of
from rummy_env._games.one_deck.likely_hands import improve_hands
from rummy_env._games.one_deck.typed_positions import lay_out_typed
from rummy_env._games.rules import BaseRules
from rummy_env._games.spec import GameSpec, Position, read_cards, record
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import require, whole_number
from rummy_env.cards import DECK, Card


class OneDeckSpec(GameSpec):
    """A game whose record has the fields of `one_deck/state.py`."""

    deck = DECK
    encodings = MappingProxyType({"cards": CardsEncoding, "ranked": RankedEncoding})
    ranking: ClassVar[Mapping[str, float]]  # The weight of each input of a card in its rank as a discard.
    card_cost: ClassVar[int]  # What a left-over card costs beside its points: see `arranging.Board`.
    mark_sure_wins: ClassVar[Any]  # The kernel behind `sure_wins`.
    has_discard_pile = True
    saved_card_keys = ("stock", "discards", "melds", "last_recycle")
    stock = staticmethod(layout.stock_of)
    discards = staticmethod(layout.pile_of)
    melds = staticmethod(layout.melds_of)

    @abstractmethod
    def open_position(self, table: Table) -> None:
        """Set this game's fields for the start of a turn, in a typed position whose cards are laid out."""

    def hand(self, table: Table, player: int) -> list[Card]:
        return cards_in(table["hands"][player])

    def shown(self, table: Table, player: int) -> list[Card]:
        return cards_in(table["shown"][player])

    def grouped(self, cards: Sequence[Card], rules: BaseRules) -> tuple[tuple[Card, ...], ...]:
        return _grouped(card_set(cards), getattr(rules, "ace_high", False))

    def points(self, cards: Sequence[Card], rules: Any) -> int:
        return int(points(card_set(cards), getattr(rules, "ace_high", False)))

    def deadwood(self, cards: Sequence[Card], rules: Any) -> int:
        return int(least_points(card_set(cards), getattr(rules, "ace_high", False)))

    def typed_table(self, rules: BaseRules, position: Position, key: int) -> Tables:
        tables = lay_out_typed(self, rules, position, key)
        self.open_position(record(tables))
        return tables

    def cards_to_values(self, table: Table) -> dict[str, Any]:
        return {
            "stock": " ".join(self.stock(table)),
            "discards": " ".join(self.discards(table)),
            "melds": [[meld.owner, " ".join(meld.cards)] for meld in self.melds(table)],
            "last_recycle": {
                str(card): int(n) for card, n in zip(DECK, table["last_recycle"], strict=True) if n
            },
        }

    def cards_from_values(self, table: Table, rules: BaseRules, values: dict[str, Any]) -> None:
        melds, recycles = values["melds"], values["last_recycle"]
        require(isinstance(recycles, dict), "last_recycle is not a mapping")
        for card, number in recycles.items():
            table.last_recycle[Card(card).id] = whole_number("last_recycle", number, 1, 10_000)
        pairs = isinstance(melds, list) and all(isinstance(meld, list) and len(meld) == 2 for meld in melds)
        require(pairs, "melds is not a list of [owner, cards]")
        melds = [
            (whole_number("a meld's owner", owner, 0, rules.players - 1), read_cards(cards))
            for owner, cards in melds
        ]
        layout.lay_out(table, rules, read_cards(values["stock"]), read_cards(values["discards"]), melds)

    def hand_size(self, rules: Any) -> int:
        return rules.cards_dealt

    def set_options(self, tables: Tables, rules: Any) -> None:
        tables["deck"], tables["hand_size"] = deck_set(rules.ranks, rules.suits), rules.cards_dealt

    def check(self, table: Table, rules: Any) -> None:
        layout.check_cards(table)

    def most_moves(self, rules: Any) -> int:
        """A turn has a draw and a discard. Other moves put a card down, but for Gin's knock and 4 passes."""
        return 2 * rules.max_turns + len(DECK) + 5

    def recycles(self, table: Table) -> int:
        return int(table["recycles"])

    def sure_wins(self, observations: Floats, lists: Numbers, rules: Any) -> Flags:
        keeps, at = np.zeros(lists.shape, np.bool_), offsets_of(self.observation_slices(rules.players))
        self.kernel(self.mark_sure_wins)(self.new_tables(rules, 1), observations, lists, at, keeps)
        return keeps

    def improve_hands(self, worlds: Tables) -> None:
        self.kernel(improve_hands)(worlds)

    def hidden_parts(self, players: int) -> list[tuple[str, int]]:
        return [("hands", 52 * players), ("stock", 52), ("pile", 52)]


@functools.lru_cache(maxsize=64)
def _grouped(hand: int, ace_high: bool) -> tuple[tuple[Card, ...], ...]:
    plan = arrange(hand, Board(0, 0, ace_high, True, FEWEST_POINTS))
    sets = [tuple(cards) for _, cards in groupby(_by_rank(plan.sets), key=lambda card: card.rank)]
    places = [place for place in range(64) if plan.runs >> place & 1]
    runs = [  # Along a run, a place and its number in the list rise together.
        tuple(DECK[13 * (place // 16) + place % 16 % 13] for _, place in run)
        for _, run in groupby(enumerate(places), key=lambda pair: pair[1] - pair[0])
    ]
    return tuple(group for group in (*runs, *sets, _by_rank(plan.left)) if group)


def _by_rank(cards: int) -> tuple[Card, ...]:
    return tuple(sorted(cards_in(cards), key=lambda card: card.rank))
