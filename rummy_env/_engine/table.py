"""The state that every game has: one fixed-size record for each table."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.streams import below, fork
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, nth

Table = Any  # One record. Compiled code reads its fields as attributes.
Tables = NDArray[np.void]
Row = NDArray[np.float32]

SEATS = 6
NO_MOVE = -1
ILLEGAL_MOVE = -2  # Stands for an action of some encoding that its mask does not allow.

_POINTS = 100_000_000


class TextForm(NamedTuple):
    """How a game writes one of its own values as text, and reads it back with checks."""

    write: Callable[[Any], str]
    read: Callable[[Any], Any]


class Field(NamedTuple):
    """A field of the record. One with a `saved` form is written to saved games under its name."""

    name: str
    dtype: str
    length: int = 0
    saved: Literal["flag"] | TextForm | tuple[int, int] | None = None  # A pair is the limits of a number.
    by_seat: bool = False  # Only the seats in use are saved.


def seat_field(name: str, dtype: str, saved: Any = None) -> Field:
    return Field(name, dtype, SEATS, saved, by_seat=True)


def engine_fields(actions: int) -> tuple[Field, ...]:
    """What the engine needs in the record of a game with so many actions.

    Put these first or nearly so: `kernels.sample` prefetches only the start of a record.
    """
    return (
        # A bit for each action that the player to move may take, and room for a write that ends past them.
        Field("legal", "i8", (actions + 1) // 64 + 1),
        # What an encoding has worked out about this position, or 0. Listing the moves clears it.
        Field("memo", "i8"),
        # Where the random streams stand.
        Field("key", "i8"),
        Field("episode", "i8", saved=(0, 2**53)),
        Field("moves", "i4", saved=(0, 2**30)),
        # The rules that every game has. A limit of 0 is no limit.
        Field("players", "i1"),
        Field("max_turns", "i2"),
        Field("deals", "i2"),
        Field("target_score", "i4"),
        # The turn.
        Field("player", "i1", saved=(0, SEATS - 1)),
        Field("phase", "i1", saved=(0, 127)),
        Field("turn", "i2", saved=(0, 10_000)),
        Field("hand_over", "?", saved="flag"),
        Field("blocked", "?", saved="flag"),
        Field("over", "?", saved="flag"),
        # The match.
        Field("starter", "i1", saved=(0, SEATS - 1)),
        Field("hands_played", "i4", saved=(0, _POINTS)),
        Field("hands_blocked", "i4", saved=(0, _POINTS)),
        Field("blocked_in_a_row", "i2", saved=(0, 10_000)),
        seat_field("scores", "i4", (0, _POINTS)),
        seat_field("hand_net", "i4", (-_POINTS, _POINTS)),  # Points won less points paid, in this hand.
    )


# Read only when a hand ends, so a record has these last, away from the fields that every move touches.
TOTAL_FIELDS = (
    seat_field("net", "i4", (-_POINTS, _POINTS)),  # Points won less points paid, in the episode.
    seat_field("hands_won", "i4", (0, _POINTS)),
)


def record_type(fields: tuple[Field, ...]) -> np.dtype[np.void]:
    return np.dtype([(f.name, f.dtype, (f.length,) if f.length else ()) for f in fields], align=True)


def copy_tables(tables: Tables) -> Tables:
    """A copy made as bytes: NumPy copies records field by field, which is many times slower."""
    return np.frombuffer(bytearray(tables.view(np.uint8).data), tables.dtype)


@compiled
def stream(table: Table, purpose: int) -> int:
    """The key of one of this episode's random streams."""
    return fork(fork(table.key, table.episode), purpose)


@compiled
def seat_after(table: Table, seat: int, steps: int) -> int:
    later = seat + steps
    return later - table.players if later >= table.players else later


@compiled
def forbid_all(table: Table) -> None:
    for word in range(len(table.legal)):
        table.legal[word] = 0


@compiled
def allow(table: Table, action: int) -> None:
    table.legal[action >> 6] |= 1 << (action & 63)


@compiled
def is_legal(table: Table, action: int) -> bool:
    return 0 <= action < 64 * len(table.legal) and table.legal[action >> 6] >> (action & 63) & 1 != 0


@compiled
def random_move(table: Table, noise: int) -> int:
    """One of the legal moves, each as likely as the others."""
    total = 0
    for word in range(len(table.legal)):
        total += count(table.legal[word])
    if total == 0:
        return NO_MOVE
    chosen = below(noise, total)
    home = skipped = seen = 0
    for word in range(len(table.legal) - 1):  # Sums in place of branches, which are unpredictable here.
        seen += count(table.legal[word])
        home += seen <= chosen
        skipped += count(table.legal[word]) * (seen <= chosen)
    return 64 * home + nth(table.legal[home], chosen - skipped)
