"""New arrays in memory that earlier ones have given up.

The C library maps a large array afresh each time, and its page faults cost more than a step does.
"""

import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGE = 2**22  # Bytes. A smaller array is not worth the microseconds that a lease takes.


class BufferPool:
    """Makes arrays of one shape and type, and keeps the memory of the last one that nobody holds any more."""

    def __init__(self, shape: tuple[int, ...], dtype: Any, large: int | None = None) -> None:
        self.shape, self.dtype = shape, dtype
        self._is_large = math.prod(shape) * np.dtype(dtype).itemsize >= (large or LARGE)
        self._spare: deque[NDArray[Any]] = deque(maxlen=1)

    def empty(self) -> NDArray[Any]:
        memory = self._spare.pop() if self._spare else np.empty(self.shape, self.dtype)
        return np.asarray(_Lease(memory, self._spare)) if self._is_large else memory

    def __reduce__(self) -> tuple[Any, ...]:
        return BufferPool, (self.shape, self.dtype)


class _Lease:
    """The base of an array, so it lives for as long as that array or any view of it does."""

    def __init__(self, memory: NDArray[Any], spare: deque[NDArray[Any]]) -> None:
        self._memory, self._spare = memory, spare
        self.__array_interface__ = memory.__array_interface__

    def __del__(self) -> None:
        self._spare.append(self._memory)
