"""A table as plain JSON values, and back. Saved games and checkpoints hold these."""

import re
from typing import Any

import numpy as np

from rummy_env._checks import InputError, flag, require, shown, whole_number
from rummy_env._games import layout
from rummy_env._games.spec import GameSpec
from rummy_env.cards import DECK, Card, parse_cards
from rummy_env.engine.cardsets import card_set, cards_in
from rummy_env.engine.table import Field, Table, Tables
from rummy_env.rules import BaseRules

_OTHER_KEYS = ("key", "stock", "discards", "melds", "last_recycle")


def table_to_values(spec: GameSpec, table: Table) -> dict[str, Any]:
    values: dict[str, Any] = {
        "key": f"{int(table['key']) % 2**64:016x}",
        "stock": " ".join(layout.stock_of(table)),
        "discards": " ".join(layout.pile_of(table)),
        "melds": [[meld.owner, " ".join(meld.cards)] for meld in layout.melds_of(table)],
        "last_recycle": {str(card): int(n) for card, n in zip(DECK, table["last_recycle"], strict=True) if n},
    }
    for field in spec.fields:
        if field.saved and field.length:
            values[field.name] = [_write(field, item) for item in table[field.name][: _length(field, table)]]
        elif field.saved:
            values[field.name] = _write(field, table[field.name])
    return values


def table_from_values(spec: GameSpec, rules: BaseRules, values: Any) -> Tables:
    """One checked table."""
    saved = [field for field in spec.fields if field.saved]
    require_keys(values, [*_OTHER_KEYS, *(field.name for field in saved)], "the position")
    tables = spec.new_tables(rules, 1)
    table = layout.record(tables)
    for field in saved:
        value = values[field.name]
        if field.length:
            length = _length(field, table)
            table[field.name][:length] = _read_block(field, value, (length,))
        else:
            table[field.name] = _read_block(field, value, np.shape(table[field.name]))

    key, melds, recycles = values["key"], values["melds"], values["last_recycle"]
    require(isinstance(key, str) and re.fullmatch("[0-9a-f]{16}", key), "key is not 16 hexadecimal digits")
    table.key = int.from_bytes(bytes.fromhex(key), signed=True)
    require(isinstance(recycles, dict), "last_recycle is not a mapping")
    for card, number in recycles.items():
        table.last_recycle[Card(card).id] = whole_number("last_recycle", number, 1, 10_000)
    pairs = isinstance(melds, list) and all(isinstance(meld, list) and len(meld) == 2 for meld in melds)
    require(pairs, "melds is not a list of [owner, cards]")
    melds = [(whole_number("an owner", owner, 0, rules.players - 1), _cards(cards)) for owner, cards in melds]
    layout.lay_out(table, rules, _cards(values["stock"]), _cards(values["discards"]), melds)
    layout.make_ready(spec, rules, tables)
    return tables


def require_keys(mapping: Any, keys: list[str], what: str) -> None:
    require(isinstance(mapping, dict), f"{what} is not a mapping")
    for key in keys:
        require(key in mapping, f"{what} has no {key!r}")
    for key in mapping:
        require(key in keys, f"{what} has the unknown key {shown(key)}")


def _length(field: Field, table: Table) -> int:
    """A saved list has an entry for each seat, or is as long as its field if that is not by seat."""
    return int(table["players"]) if field.by_seat else field.length


def _write(field: Field, value: Any) -> Any:
    if field.saved == "cards":
        return " ".join(cards_in(value))
    return bool(value) if field.saved == "flag" else value.tolist()


def _read_block(field: Field, value: Any, shape: tuple[int, ...]) -> Any:
    """One value, or nested lists of this shape."""
    if not shape:
        return _read(field, value)
    require(isinstance(value, list) and len(value) == shape[0], f"{field.name} needs {shape[0]} entries")
    return [_read_block(field, item, shape[1:]) for item in value]


def _read(field: Field, value: Any) -> Any:
    if isinstance(field.saved, tuple):
        return whole_number(field.name, value, *field.saved)
    if field.saved == "flag":
        return flag(field.name, value)
    cards = _cards(value)
    layout.require_distinct(cards)
    return card_set(cards)


def _cards(text: Any) -> list[Card]:
    if not isinstance(text, str) or len(text) > 1000:
        raise InputError(f"{shown(text)} is not a row of cards")
    return parse_cards(text)
