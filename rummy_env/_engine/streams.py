"""Random numbers as a hash of where they are used, so that no stream can disturb another."""

import numpy as np
from numpy.typing import NDArray

from rummy_env._jit.compiling import compiled

DEAL, RESHUFFLE, LINEUP_STREAM, BOTS, SAMPLE, RESAMPLE = range(6)

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


@compiled
def fork(key: int, number: int) -> int:
    """The key's `number`th output, itself a key: SplitMix64, in unsigned arithmetic that wraps."""
    x = np.uint64(key) + np.uint64(number + 1) * _GOLDEN
    x = (x ^ x >> np.uint64(30)) * _MIX_1
    x = (x ^ x >> np.uint64(27)) * _MIX_2
    return np.int64(x ^ x >> np.uint64(31))  # type: ignore[return-value]


@compiled
def below(key: int, limit: int) -> int:
    """A number from 0 to `limit` - 1: 48 random bits, read as a fraction of `limit` (at most 2**14)."""
    return (key & 0xFFFF_FFFF_FFFF) * limit >> 48


@compiled
def shuffle(items: NDArray[np.uint8], size: int, key: int) -> None:
    """Fisher-Yates on the first `size` entries."""
    for last in range(size - 1, 0, -1):
        other = below(fork(key, last), last + 1)
        items[last], items[other] = items[other], items[last]
