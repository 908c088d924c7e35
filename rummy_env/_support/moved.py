"""Private modules that released pickles name, and where their classes are now.

A pickle stores each class as a module and a name. When `pickle` imports one of the modules below,
it gets a stand-in whose names lead to today's classes.
"""

import pkgutil
import sys
from collections.abc import Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _MovedModules(MetaPathFinder, Loader):
    def __init__(self, moves: Mapping[str, str]) -> None:
        self._moves = moves
        modules = {old.partition(":")[0] for old in moves}
        self._modules = modules | {module.rpartition(".")[0] for module in modules}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in self._modules else None

    def exec_module(self, module: ModuleType) -> None:
        for old, new in self._moves.items():
            home, _, name = old.partition(":")
            if home == module.__name__:
                setattr(module, name, pkgutil.resolve_name(new))


def serve_moved(moves: Mapping[str, str]) -> None:
    """`moves` maps an old `module:name` to today's. It is asked last, so it hides no module that exists."""
    sys.meta_path.append(_MovedModules(moves))
