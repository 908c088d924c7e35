"""Positions that people type."""

from collections.abc import Iterable
from typing import Any

from rummy_env._engine.table import Tables
from rummy_env._games.one_deck import layout
from rummy_env._games.one_deck.cardsets import card_set, require_distinct
from rummy_env._games.rules import BaseRules
from rummy_env._games.spec import GameSpec, Position, record, typed_meld
from rummy_env._jit.intrinsics import count
from rummy_env._support.checks import require, whole_number
from rummy_env.cards import Card, parse_cards


def lay_out_typed(spec: GameSpec, rules: BaseRules, position: Position, key: int) -> Tables:
    """One table with these cards on it. The game has yet to set its own fields, and to check the table."""
    hands, melds, discards, stock, player = position
    typed = [_hand(hand, seat, spec.hand_size(rules)) for seat, hand in enumerate(hands)]
    on_table = [typed_meld(meld, rules.players) for meld in melds]
    pile, next_cards = parse_cards(discards), parse_cards("" if stock is None else stock)
    named = [*pile, *next_cards, *(card for _, cards in on_table for card in cards)]
    named += [card for hand in typed if isinstance(hand, list) for card in hand]
    require_distinct(named)

    tables = spec.new_tables(rules, 1)
    table = record(tables)
    layout.require_in_deck(card_set(named), table)
    table.key, deck = _shuffled_deck(spec, rules, key)
    rest = [card for card in deck if card not in named]
    for seat, hand in enumerate(typed):
        if isinstance(hand, int):
            require(hand <= len(rest), f"player {seat} needs {hand} cards, but only {len(rest)} are left")
            table.hands[seat], rest = card_set(rest[:hand]), rest[hand:]
        else:
            table.hands[seat] = card_set(hand)
    for owner, cards in on_table:
        table.played[owner] |= card_set(cards)
    table.player = whole_number("player", player, 0, rules.players - 1)
    layout.lay_out(table, rules, next_cards + rest, pile, on_table)
    return tables


def _shuffled_deck(spec: GameSpec, rules: BaseRules, key: int) -> tuple[int, list[Card]]:
    """The key of the seed's first table, and the deck as that table shuffles it."""
    dealt = spec.dealt(rules, key)
    dealt["stock_size"] = count(dealt["deck"][0])  # Dealing leaves the order as it was.
    return int(dealt["key"][0]), layout.stock_of(dealt[0])


def _hand(hand: Any, seat: int, most: int) -> list[Card] | int:
    if isinstance(hand, Iterable):
        return parse_cards(hand)
    return whole_number(f"the size of hand {seat}", hand, 1, most)
