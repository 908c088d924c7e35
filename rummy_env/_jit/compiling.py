"""How functions are compiled."""

import functools
import sys
import types
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable

from rummy_env._jit.cache import KernelCache
from rummy_env._jit.linking import linking_options

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code allocates nothing, so it can do without reference counts and division checks.
_PLAIN = {"_nrt": False, "error_model": "numpy"}
_PART, _WHOLE = linking_options()
OPTIONS = {**_PLAIN, **_PART}
_KERNEL_OPTIONS = {**_PLAIN, **_WHOLE, "nogil": True, "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    return register_jitable(**OPTIONS)(function)


@functools.cache
def kernel(function: Callable[..., Any], game: str = "") -> Callable[..., Any]:
    """`function` as an entry point from Python: compiled on first call, cached on disk, free of the GIL.

    Each game gets its own copy under its own name, so that two games' machine code shares no symbol.
    """
    copy = types.FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__qualname__}_{game}"
    dispatcher: Any = numba.njit(**_KERNEL_OPTIONS)(copy)
    dispatcher._cache = KernelCache(function.__module__, copy.__qualname__)
    _NOTICE.kernels.add(dispatcher)
    return dispatcher


class _CompileNotice(event.Listener):
    """Says once why the program waits."""

    def __init__(self) -> None:
        self.kernels: set[Any] = set()
        self.said = False

    def on_start(self, happening: Any) -> None:
        if not self.said and happening.data["dispatcher"] in self.kernels:
            self.said = True
            print("rummy-env: compiling the engine; later runs load it from a cache.", file=sys.stderr)

    def on_end(self, happening: Any) -> None:
        pass


_NOTICE = _CompileNotice()
event.register("numba:compile", _NOTICE)
