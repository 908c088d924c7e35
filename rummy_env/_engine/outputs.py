"""Filling rows of observations and masks. Each `put` returns where the next entry goes.

Write a row from front to back: the processor then prefetches the memory.
"""

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.table import Table
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import spread_bytes

# What entries are divided by.
SCORE_PER_DEAL = 250  # Without a target, a score is shown as a share of this for each deal.
MAX_TARGET = 100_000
MAX_COUNT = 10_000  # Of turns, and of deals.


def slices(parts: list[tuple[str, int]]) -> dict[str, slice]:
    """Named slices for parts of these lengths, laid end to end."""
    named, start = {}, 0
    for name, length in parts:
        named[name] = slice(start, start + length)
        start += length
    return named


@compiled
def put(out: NDArray[np.number], at: int, value: float) -> int:
    out[np.uint64(at)] = value  # An unsigned index spares the test for counting from the end.
    return at + 1


@compiled
def write_mask(table: Table, out: NDArray[np.bool_ | np.int8]) -> None:
    """The legal moves, written 64 at a time; the last 64 overlap those before."""
    whole, rest = len(out) >> 6, len(out) & 63
    for word in range(whole):
        spread_bytes(out, 64 * word, table.legal[word])
    if rest:
        earlier = np.int64(np.uint64(table.legal[whole - 1]) >> np.uint64(rest))
        spread_bytes(out, len(out) - 64, earlier | table.legal[whole] << (64 - rest))
