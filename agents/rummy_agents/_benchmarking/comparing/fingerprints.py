"""What a live learner, such as a notebook's function, is made of. It has no file to be known by."""

import hashlib
import json
import sys
from collections.abc import Iterator, Mapping, Set
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from rummy_env._support.checks import is_library
from rummy_env._support.files import read_document, write_atomically
from rummy_env.rules import BaseRules

FORMAT = "rummy-env/learner"
VERSION = 1
LEARNER = "learner.json"


def fingerprint(learner: Any) -> dict[str, str]:
    """Compiled code differs between versions of Python, so its digest counts only within one."""
    python = sys.implementation.cache_tag
    return {
        "values": _Digests(with_code=False).of(learner),
        f"code under {python}": _Digests().of(learner),
        f"attributes under {python}": _Digests(hidden=("__", "_abc_")).of(learner),
    }


def save_fingerprint(folder: Path, digests: dict[str, str]) -> None:
    write_atomically(folder / LEARNER, json.dumps({"format": FORMAT, "version": VERSION} | digests) + "\n")


def differing_part(folder: Path, digests: dict[str, str]) -> str | None:
    """A run that saved no fingerprint differs in nothing."""
    if not (folder / LEARNER).exists():
        return None
    saved = read_document(folder / LEARNER, FORMAT, VERSION)
    return next(
        (part.split()[0] for part, digest in digests.items() if saved.get(part, digest) != digest), None
    )


class _Digests:
    """Unlike a pickle, these are the same in every process, and after an edit to comments or layout."""

    def __init__(self, with_code: bool = True, hidden: tuple[str, ...] = ("_",)) -> None:
        """The values of a class whose names start with `hidden` do not count."""
        self._with_code, self._hidden = with_code, hidden
        self._known: dict[int, tuple[Any, str]] = {}  # It holds each value, so that no id is used again.

    def of(self, value: Any) -> str:
        if id(value) not in self._known:
            self._known[id(value)] = value, "itself"
            try:
                text = ascii(self._parts(value))
            except Exception:  # Such as a lock or an open file, of which only the type can be seen.
                text = ""
            digest = hashlib.sha256(f"{type(value).__name__} {text}".encode()).hexdigest()[:16]
            self._known[id(value)] = value, digest
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> Any:
        if value is None or isinstance(value, int | float | str):
            return value
        if isinstance(value, bytes):
            return hashlib.sha256(value).digest()
        if isinstance(value, ModuleType):
            is_sent_whole = value.__name__ in cloudpickle.list_registry_pickle_by_value()
            return self.of(self._attributes(value)) if is_sent_whole else value.__name__
        if isinstance(value, list | tuple):
            return [*map(self.of, value)]
        if isinstance(value, Set):
            return sorted(map(self.of, value))
        return self.of(self._insides(value))

    def _attributes(self, owner: Any) -> dict[str, Any]:
        return {k: v for k, v in vars(owner).items() if not k.startswith(self._hidden) or callable(v)}

    def _insides(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return (value.co_code, value.co_consts, value.co_names) if self._with_code else None
        if isinstance(value, FunctionType):
            held = [cell.cell_contents for cell in value.__closure__ or () if cell != CellType()]
            if is_library(value.__code__.co_filename):
                return value.__module__, value.__qualname__, held
            used = {name: value.__globals__.get(name) for name in sorted(_names_in(value.__code__))}
            used = {name: found for name, found in used.items() if found is not None}
            return value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), held, used
        if isinstance(value, type):
            file = getattr(sys.modules.get(value.__module__), "__file__", "")
            if value.__module__ != "__main__" and (not file or is_library(file)):
                return value.__qualname__
            return value.__bases__, self._attributes(value)
        if isinstance(value, staticmethod | classmethod | property):
            return getattr(value, "fget", None) or value.__func__  # type: ignore[union-attr]
        if isinstance(value, Mapping):
            return list(value.items()), getattr(value, "__dict__", None)
        if hasattr(value, "detach"):  # A tensor's pickle holds its address.
            return value.detach().cpu().double().numpy()
        if hasattr(value, "py_func"):  # That of a function under Numba holds a random name.
            return value.py_func
        recipe = value.__reduce_ex__(4)
        if isinstance(value, BaseRules):  # A new option must not change a stored digest.
            recipe = *recipe[:2], {k: v for k, v in value.to_dict().items() if k != "game"}, *recipe[3:]
        if isinstance(recipe, str):
            return recipe, getattr(value, "__wrapped__", None)
        return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(
        *(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    )
