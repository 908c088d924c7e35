"""Optimising a kernel once, as a whole.

Numba would optimise each function that a kernel calls and turn it into machine code, each time with
all that this function calls in turn. With small functions ten calls deep, that is most of the wait,
and only the kernel's own copy ever runs.

This uses private methods of Numba, which is why `pyproject.toml` has an upper bound on its version.
"""

import functools
import gc
from collections import Counter
from types import SimpleNamespace
from typing import Any

from llvmlite.binding import create_new_module_pass_manager
from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.targetconfig import ConfigStack

# Numba's other passes serve what our code never has: closures, array expressions and reference counts.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)
_CALL_TYPES: dict[Any, Any] = {}
_SMALL = 400  # Instructions before any optimisation, of which about a fifth stay.


class _Library(JITCodeLibrary):
    _linking_libraries: list[Any]  # One for each call.

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _Part(_Library):
    """The code of a function that only compiled code calls: kept for linking, and never run itself."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def add_ir_module(self, module: Any) -> None:
        function = module.functions[0]
        self.symbol, self.size = function.name, sum(len(block.instructions) for block in function.blocks)
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def _get_module_for_linking(self) -> Any:
        return self._final_module


class _Whole(_Library):
    """A kernel, with one copy of each part that it reaches. The parts get internal linkage.

    Their symbols are unique only within the process that compiled them, so one function's copies for
    two games could otherwise come out of the cache under the same symbol.
    """

    def finalize(self) -> None:
        self._own = {function.name for function in self.get_defined_functions()}
        self._calls = _calls_from(self, Counter())
        self._linking_libraries = list(self._calls)
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Parts that LLVM would inline anyway are inlined first, or it would optimise them at every level."""
        inlined = self._inlined()
        for function in self.get_defined_functions():
            if function.name not in self._own:
                function.linkage = "internal"
            if function.name in inlined:
                function.add_function_attribute("alwaysinline")
        optimisation, builder = self._codegen._module_pass_manager()
        tidying = create_new_module_pass_manager()
        tidying.add_sroa_pass()
        tidying.add_simplify_cfg_pass()
        tidying.add_always_inliner_pass()
        tidying.run(self._final_module, builder)
        optimisation.run(self._final_module, builder)

    def _inlined(self) -> set[str]:
        def is_inlined(part: Any) -> bool:
            return isinstance(part, _Part) and (self._calls[part] == 1 or size(part) <= _SMALL)

        @functools.cache
        def size(part: _Part) -> int:
            return part.size + sum(map(size, filter(is_inlined, part._linking_libraries)))

        return {part.symbol for part in filter(is_inlined, self._calls)}


def _calls_from(caller: _Library, calls: Counter[Any]) -> Counter[Any]:
    """From how many places each library is called, through any number of parts. Each follows a caller."""
    for library in caller._linking_libraries:
        calls[library] += 1
        if calls[library] == 1 and isinstance(library, _Part):
            _calls_from(library, calls)
    return calls


class _Typing:
    """Numba's typing context, which here finds the type of each kind of call once, and not at every use."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        call = function, tuple(arguments), tuple(dict(keywords).items())
        if call not in _CALL_TYPES:
            _CALL_TYPES[call] = self._context.resolve_function_type(function, arguments, keywords)
        return _CALL_TYPES[call]


class _Compiler(CompilerBase):
    def _compile_core(self) -> Any:
        self.state.typingctx = _Typing(self.state.typingctx)
        with ConfigStack().enter(self.state.flags.copy()):
            for stage in _PASSES:
                stage().run_pass(self.state)
        return self.state.cr


class PartCompiler(_Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _Part(target.codegen(), "part"), *others)


class KernelCompiler(_Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        library = _Whole(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *others)

    def _compile_core(self) -> Any:
        """The compiler makes many objects and keeps most, so looking for garbage only takes time."""
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super()._compile_core()
        finally:
            if was_enabled:
                gc.enable()
