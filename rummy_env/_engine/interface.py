"""What a game must supply in compiled code. The type of the table picks the implementation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rummy_env._engine.table import Row, Table
from rummy_env._jit.compiling import Function, specialises

NOTHING_DRAWN = -1


def implements(declared: Callable[..., Any], table_type: np.dtype[Any]) -> Callable[[Function], Function]:
    """Make the decorated function the one that runs when `declared` is called on such a table."""
    return specialises(declared, np.zeros(1, table_type)[0])


def start_hand(table: Table) -> None:
    """Deal the next hand. With `table.hands_played` at 0, it is the first of an episode."""
    raise NotImplementedError


def list_moves(table: Table) -> None:
    """Set the bits of `table.legal`, which are all clear, for a hand that is not over."""
    raise NotImplementedError


def play(table: Table, action: int) -> tuple[int, bool]:
    """Make a legal move. One that ends the hand scores it, and sets `hand_over` and perhaps `over`.

    Gives the game's number for what the mover drew, or NOTHING_DRAWN, and whether everyone saw it.
    """
    raise NotImplementedError


def observe(table: Table, player: int, out: Row) -> None:
    """Write every entry of `player`'s observation."""
    raise NotImplementedError


def write_state(table: Table, out: Row) -> None:
    """Write every entry of the state, which hides nothing."""
    raise NotImplementedError


def resample(table: Table, player: int, key: int) -> None:
    """Deal afresh all that `player` cannot know, seed the table's streams from `key`, and list its moves."""
    raise NotImplementedError


def bot_move(table: Table, bot: int, noise: int) -> int:
    """The move of the game's house bot with this number. `noise` is its only source of chance."""
    raise NotImplementedError
