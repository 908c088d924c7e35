"""The state that every game has: one fixed-size record for each table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rummy_env.engine.cardsets import ALL, Cards, nth, packed
from rummy_env.engine.compiling import compiled
from rummy_env.engine.machine import count
from rummy_env.engine.streams import below, fork

Table = Any  # One record. Compiled code reads its fields as attributes.
Tables = NDArray[np.void]
Row = NDArray[np.float32]

SEATS = 6
MAX_MELDS = 17
LEGAL_WORDS = 9
NO_MOVE = -1


class Field(NamedTuple):
    """A field of the record. One with a `saved` form is written to saved games under its name."""

    name: str
    dtype: str
    length: int = 0
    saved: str | tuple[int, int] | None = None  # "cards", "flag", or the limits of a number

    @property
    def by_seat(self) -> bool:
        return self.length == SEATS


_POINTS = 100_000_000

COMMON_FIELDS = (
    Field("legal", "i8", LEGAL_WORDS),  # A bit for each action that the player to move may take.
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
    Field("stock_size", "i1"),
    Field("pile_size", "i1"),
    Field("meld_count", "i1"),
    # The match.
    Field("starter", "i1", saved=(0, SEATS - 1)),
    Field("hands_played", "i4", saved=(0, _POINTS)),
    Field("hands_blocked", "i4", saved=(0, _POINTS)),
    Field("blocked_in_a_row", "i2", saved=(0, 10_000)),
    Field("scores", "i4", SEATS, (0, _POINTS)),
    # The cards.
    Field("locked", "i8", saved="cards"),  # Taken from the pile in this turn.
    Field("pile", "i8"),
    Field("sets", "i8"),
    Field("runs", "i8"),
    Field("recycled", "i8", saved="cards"),  # The last pile that became the stock.
    Field("hands", "i8", SEATS, "cards"),
    Field("shown", "i8", SEATS, "cards"),  # The part of each hand that everyone has seen.
    Field("discarded", "i8", SEATS, "cards"),
    Field("passed", "i8", SEATS, "cards"),  # Upcards left for a card from the stock.
    Field("played", "i8", SEATS, "cards"),  # Put on the table, by meld or lay-off.
    Field("pile_order", "u1", 52),  # Bit positions; the top card is the last, as in the stock.
    Field("stock_order", "u1", 52),
    Field("melds", "i8", MAX_MELDS),
    Field("meld_owners", "i1", MAX_MELDS),
    Field("recycles", "i2", saved=(0, 10_000)),
    Field("last_recycle", "i2", 52),  # For each card, the last recycle that it was part of, or 0.
    # The books of the episode: points won less points paid, and hands won.
    Field("net", "i4", SEATS, (-_POINTS, _POINTS)),
    Field("hand_net", "i4", SEATS, (-_POINTS, _POINTS)),  # This hand's part of `net`.
    Field("hands_won", "i4", SEATS, (0, _POINTS)),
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
def upcard(table: Table) -> Cards:
    return 1 << np.int64(table.pile_order[table.pile_size - 1]) if table.pile_size else 0  # type: ignore[return-value]


@compiled
def unseen(table: Table, player: int) -> Cards:
    """The cards that, for all `player` can see, may be in the stock or in another hand."""
    seen = table.hands[player] | table.pile | table.sets | table.runs
    for seat in range(table.players):
        seen |= table.shown[seat]
    return ALL & ~seen


@compiled
def forbid_all(table: Table) -> None:
    for word in range(LEGAL_WORDS):
        table.legal[word] = 0


@compiled
def allow(table: Table, action: int) -> None:
    table.legal[action >> 6] |= 1 << (action & 63)


@compiled
def allow_each(table: Table, block: int, cards: Cards) -> None:
    """Allow the actions of these cards in a block of 52, which may straddle two words."""
    bits, word, shift = packed(cards), block >> 6, block & 63
    table.legal[word] |= bits << shift
    table.legal[word + 1] |= bits >> 1 >> (63 - shift)


@compiled
def is_legal(table: Table, action: int) -> bool:
    return 0 <= action < 64 * LEGAL_WORDS and table.legal[action >> 6] >> (action & 63) & 1 != 0


@compiled
def random_move(table: Table, noise: int) -> int:
    """One of the legal moves, each as likely as the others."""
    total = 0
    for word in range(LEGAL_WORDS):
        total += count(table.legal[word])
    if total == 0:
        return NO_MOVE
    chosen = below(noise, total)
    home = skipped = seen = 0
    for word in range(LEGAL_WORDS - 1):  # Sums in place of branches, which would be guessed wrong.
        seen += count(table.legal[word])
        home += seen <= chosen
        skipped += count(table.legal[word]) * (seen <= chosen)
    return 64 * home + nth(table.legal[home], chosen - skipped)
