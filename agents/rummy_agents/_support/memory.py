"""Telling when memory has run out."""

import re

_TORCH_SAYS = r"DefaultCPUAllocator|out of memory|std::bad_alloc"


def is_out_of_memory(error: BaseException) -> bool:
    """On a CPU, torch tells of it only in the text of a RuntimeError."""
    return isinstance(error, MemoryError) or bool(re.search(_TORCH_SAYS, str(error)))
