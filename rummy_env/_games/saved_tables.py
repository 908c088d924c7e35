"""A table as plain JSON values, and back. Saved games and checkpoints hold these."""

import re
from typing import Any

import numpy as np

from rummy_env._engine.table import Field, Table, Tables, TextForm
from rummy_env._games.rules import BaseRules
from rummy_env._games.spec import GameSpec, record
from rummy_env._support.checks import flag, require, whole_number
from rummy_env._support.files import require_keys


def table_to_values(spec: GameSpec, table: Table) -> dict[str, Any]:
    values: dict[str, Any] = {"key": f"{int(table['key']) % 2**64:016x}", **spec.cards_to_values(table)}
    for field in spec.fields:
        if field.saved and field.length:
            values[field.name] = [_write(field, item) for item in table[field.name][: _length(field, table)]]
        elif field.saved:
            values[field.name] = _write(field, table[field.name])
    return values


def table_from_values(spec: GameSpec, rules: BaseRules, values: Any) -> Tables:
    """One checked table."""
    saved = [field for field in spec.fields if field.saved]
    require_keys(values, ["key", *spec.saved_card_keys, *(field.name for field in saved)], "the position")
    tables = spec.new_tables(rules, 1)
    table = record(tables)
    for field in saved:
        value = values[field.name]
        if field.length:
            length = _length(field, table)
            table[field.name][:length] = _read_block(field, value, (length,))
        else:
            table[field.name] = _read_block(field, value, np.shape(table[field.name]))

    key = values["key"]
    require(isinstance(key, str) and re.fullmatch("[0-9a-f]{16}", key), "key is not 16 hexadecimal digits")
    table.key = int.from_bytes(bytes.fromhex(key), signed=True)
    spec.cards_from_values(table, rules, values)
    spec.make_ready(rules, tables)
    return tables


def _length(field: Field, table: Table) -> int:
    """A saved list has an entry for each seat, or is as long as its field if that is not by seat."""
    return int(table["players"]) if field.by_seat else field.length


def _write(field: Field, value: Any) -> Any:
    if isinstance(field.saved, TextForm):
        return field.saved.write(value)
    return bool(value) if field.saved == "flag" else value.tolist()


def _read_block(field: Field, value: Any, shape: tuple[int, ...]) -> Any:
    """One value, or nested lists of this shape."""
    if not shape:
        return _read(field, value)
    require(isinstance(value, list) and len(value) == shape[0], f"{field.name} needs {shape[0]} entries")
    return [_read_block(field, item, shape[1:]) for item in value]


def _read(field: Field, value: Any) -> Any:
    if isinstance(field.saved, TextForm):
        return field.saved.read(value)
    if isinstance(field.saved, tuple):
        return whole_number(field.name, value, *field.saved)
    return flag(field.name, value)
