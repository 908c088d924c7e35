"""How functions are compiled."""

import functools
import types
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable

from rummy_env._jit.cache import KernelCache
from rummy_env._jit.linking import linking_options
from rummy_env._support.checks import require
from rummy_env._support.stderr import tell

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code allocates nothing, so it can do without reference counts and division checks.
_PLAIN = {"_nrt": False, "error_model": "numpy"}
_PART, _WHOLE = linking_options()
OPTIONS = {**_PLAIN, **_PART}
_KERNEL_OPTIONS = {**_PLAIN, **_WHOLE, "no_cfunc_wrapper": True}
_HOLDING_THE_GIL: set[Callable[..., Any]] = set()


def compiled(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    return register_jitable(**OPTIONS)(function)


def holds_the_gil(function: Function) -> Function:
    """Mark a kernel that two threads must not run at once, and that is too brief to be worth a lock."""
    _HOLDING_THE_GIL.add(function)
    return function


@functools.cache
def kernel(function: Callable[..., Any], game: str = "") -> Callable[..., Any]:
    """`function` as an entry point from Python: compiled on first call and cached on disk.

    It releases the GIL unless it is marked `holds_the_gil`.
    Each game gets its own copy under its own name, so that two games' machine code shares no symbol.
    """
    require(
        not numba.config.DISABLE_JIT,
        "NUMBA_DISABLE_JIT is set, but the engine of rummy-env runs only compiled: unset it",
    )
    copy = types.FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__qualname__}_{game}"
    dispatcher: Any = numba.njit(nogil=function not in _HOLDING_THE_GIL, **_KERNEL_OPTIONS)(copy)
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
            tell("rummy-env: compiling the engine; later runs load it from a cache.")

    def on_end(self, happening: Any) -> None:
        pass


_NOTICE = _CompileNotice()
event.register("numba:compile", _NOTICE)
