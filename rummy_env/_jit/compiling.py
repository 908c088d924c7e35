"""How functions are compiled."""

import functools
import sys
import types
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.typing.templates import AbstractTemplate, infer_global

from rummy_env._jit.cache import KernelCache
from rummy_env._jit.linking import KernelCompiler, PartCompiler
from rummy_env._support.checks import require

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code allocates nothing, so it can do without reference counts and division checks.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HOLDING_THE_GIL: set[Callable[..., Any]] = set()


def compiled(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    _register(function)
    return function


def specialises(general: Callable[..., Any], example: Any) -> Callable[[Function], Function]:
    """Run the decorated function in place of `general` where the first argument has the example's type."""

    def register(function: Function) -> Function:
        _register(general)[numba.typeof(example)] = function
        return compiled(function)

    return register


@functools.cache
def _register(general: Callable[..., Any]) -> dict[Any, Callable[..., Any]]:
    """Gives the table of its special forms. Numba's `overload` would compile anew for each kind of caller."""
    special: dict[Any, Callable[..., Any]] = {}

    class Call(AbstractTemplate):
        key = staticmethod(general)

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            part, arguments = _part(special.get(arguments[0], general)), tuple(map(_widened, arguments))
            part.compile(arguments)
            return None if keywords else part.overloads[arguments].signature

        def get_impl_key(self, signature: Any) -> Any:
            return _part(special.get(signature.args[0], general)).overloads[signature.args].entry_point

    infer_global(general, numba.types.Function(Call))
    return special


@functools.cache
def _part(function: Callable[..., Any]) -> Any:
    return numba.njit(no_cpython_wrapper=True, pipeline_class=PartCompiler, **_OPTIONS)(function)


def _widened(argument: Any) -> Any:
    """Small integers and constants are passed as int64, so that one compilation serves them all."""
    argument = numba.types.unliteral(argument)
    return numba.int64 if isinstance(argument, numba.types.Integer) and argument.bitwidth < 64 else argument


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
    nogil = function not in _HOLDING_THE_GIL
    dispatcher: Any = numba.njit(nogil=nogil, pipeline_class=KernelCompiler, **_OPTIONS)(copy)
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
