"""Large functions, of which all kernels share one copy.

A kernel holds its own copy of every `compiled` function that it calls, and optimises that copy afresh.
A function marked here is a kernel of its own, and the others call it through a symbol.
"""

import functools
from collections.abc import Callable
from typing import Any

import numba
from llvmlite.binding import add_symbol
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from rummy_env._jit.cache import SYMBOLS
from rummy_env._jit.compiling import Function, kernel


def compiled_once(*argument_types: Any) -> Callable[[Function], Function]:
    """As `compiled`, for a function that takes arguments of these NumPy types."""
    taken = tuple(map(numba.from_dtype, argument_types))

    def register(function: Function) -> Function:
        symbol = f"shared.{function.__module__}.{function.__name__}"

        @functools.cache
        def define() -> Any:
            """Compile or load the function, and give the symbol its address. Gives the type of its result."""
            dispatcher: Any = kernel(function)
            dispatcher.compile(taken)
            made = dispatcher.overloads[taken]
            add_symbol(symbol, made.library.get_pointer_to_function(made.fndesc.mangled_name))
            return made.signature.return_type

        SYMBOLS[symbol.encode()] = define
        type_callable(function)(lambda _: functools.wraps(function)(lambda *_: define()(*taken)))
        lower_builtin(function, *taken)(functools.partial(_call, symbol))
        return function

    return register


def _call(symbol: str, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A call in Numba's own convention, so that an error, such as a failed bounds check, comes through."""
    convention, result, taken = context.call_conv, signature.return_type, signature.args
    callee = cgutils.get_or_insert_function(
        builder.module, convention.get_function_type(result, taken), symbol
    )
    status, value = convention.call_function(builder, callee, result, taken, values)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return value
