"""Optimising a kernel once, as a whole.

Numba would optimise each function that a kernel calls and turn it into machine code, each time with
all that this function calls in turn. With small functions ten calls deep, that is most of the wait,
and only the kernel's own copy ever runs.

This uses private methods of Numba's libraries. A Numba that lacks them compiles in its usual way.
"""

from typing import Any

from numba.core import codegen
from numba.core.compiler import Compiler

_Library: Any = getattr(codegen, "JITCodeLibrary", object)
_METHODS = ("_optimize_final_module", "_finalize_specific", "_get_module_for_linking")


class _Part(_Library):
    """The code of a function that only compiled code calls: kept for linking, and never run itself."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Keeps the copy that callers get.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # No machine code is made of these.
        super()._finalize_specific()


class _Whole(_Library):
    """A kernel, whose parts get internal linkage.

    Their symbols are unique only within the process that compiled them, so one function's copies for
    two games could otherwise come out of the cache under the same symbol.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._optimize_final_module()


class _PartCompiler(Compiler):
    """Numba's usual pipeline, writing into a `_Part`."""

    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _Part(target.codegen(), "part"), *others)


class _WholeCompiler(Compiler):
    """Numba's usual pipeline, writing into a `_Whole`."""

    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        library = _Whole(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *others)


def linking_options() -> tuple[dict[str, Any], dict[str, Any]]:
    """Numba's options for a part, and for a kernel."""
    if all(hasattr(_Library, method) for method in _METHODS):
        return {"pipeline_class": _PartCompiler}, {"pipeline_class": _WholeCompiler}
    return {"forceinline": True}, {}  # Slow to compile, but no part is then called through its symbol.
