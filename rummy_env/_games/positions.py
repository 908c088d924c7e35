"""Positions that people type."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rummy_env._checks import InputError, require, shown, whole_number
from rummy_env._games import layout
from rummy_env._games.spec import GameSpec
from rummy_env.cards import DECK, Card, parse_cards
from rummy_env.engine import kernels
from rummy_env.engine.cardsets import card_set
from rummy_env.engine.table import Tables
from rummy_env.rules import BaseRules

TypedCards = str | Iterable[str]


def typed_table(
    spec: GameSpec,
    rules: BaseRules,
    hands: Sequence[TypedCards | int],
    melds: Sequence[tuple[int, TypedCards]],
    discards: TypedCards,
    stock: TypedCards | None,
    player: int,
    key: int,
) -> Tables:
    """One table at the start of `player`'s turn. The arguments are those of `Game.from_position`."""
    is_list = isinstance(hands, list | tuple)
    require(is_list and len(hands) == rules.players, f"hands must be a list of {rules.players} hands")
    require(isinstance(melds, list | tuple), "melds must be a list of (owner, cards)")
    typed = [_hand(hand, seat, spec.hand_size(rules)) for seat, hand in enumerate(hands)]
    on_table = [_meld(meld, rules.players) for meld in melds]
    pile, next_cards = parse_cards(discards), parse_cards("" if stock is None else stock)
    named = [*pile, *next_cards, *(card for _, cards in on_table for card in cards)]
    named += [card for hand in typed if isinstance(hand, list) for card in hand]
    layout.require_distinct(named)

    tables = spec.new_tables(rules, 1)
    table = layout.record(tables)
    table.key, deck = _shuffled_deck(spec, rules, key)
    rest = [card for card in deck if card not in named]
    for seat, hand in enumerate(typed):
        if isinstance(hand, int):
            require(hand <= len(rest), f"only {len(rest)} cards are left for the {hand} of player {seat}")
            table.hands[seat], rest = card_set(rest[:hand]), rest[hand:]
        else:
            table.hands[seat] = card_set(hand)
    for owner, cards in on_table:
        table.played[owner] |= card_set(cards)
    table.player = whole_number("player", player, 0, rules.players - 1)
    layout.lay_out(table, rules, next_cards + rest, pile, on_table)
    spec.open_position(table)
    layout.make_ready(spec, rules, tables)
    return tables


def _shuffled_deck(spec: GameSpec, rules: BaseRules, key: int) -> tuple[int, list[Card]]:
    """The key of the seed's first table, and the deck as that table shuffles it."""
    dealt = spec.new_tables(rules, 1)
    spec.kernel(kernels.start)(dealt, key, np.zeros(1, np.int64), 0)
    dealt["stock_size"] = len(DECK)  # Dealing leaves the order as it was.
    return int(dealt["key"][0]), layout.stock_of(dealt[0])


def _hand(hand: Any, seat: int, most: int) -> list[Card] | int:
    if isinstance(hand, Iterable):
        return parse_cards(hand)
    return whole_number(f"the size of hand {seat}", hand, 1, most)


def _meld(meld: Any, players: int) -> tuple[int, list[Card]]:
    if not isinstance(meld, list | tuple) or len(meld) < 2:
        raise InputError(f"a meld is (owner, cards), not {shown(meld)}")
    return whole_number("a meld's owner", meld[0], 0, players - 1), parse_cards(meld[1])
