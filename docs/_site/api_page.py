"""The API reference, made from docstrings. It warns of every public name that has no description."""

import builtins
import dataclasses
import importlib
import inspect
import pkgutil
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from sphinx.ext.autodoc.mock import mock
from sphinx.util import logging

import rummy_agents
import rummy_env

logger = logging.getLogger(__name__)

PACKAGES = (rummy_env, rummy_agents)
NOT_IMPORTED = ["open_spiel", "pyspiel", "ray", "tensordict", "torchrl"]  # So the build needs none of them.
PUBLIC_TYPES = {"Record", *rummy_env.__all__, *rummy_agents.__all__}
KNOWN_TYPES = {"Mapping", "Path", "Sequence", *dir(builtins), *PUBLIC_TYPES}
LONGEST_TYPE = 40

# What only the library itself calls: base classes, and members.
INTERNAL = {
    "ActorPlayer",
    "Player",
    "cards_dealt",
    "for_tables",
    "reset_tables",
    "retries_in_this_thread",
    "seek",
}


def with_api(page: str) -> str:
    """Adds the functions and classes of each public module to the section that has its name."""
    start, *sections = page.split("\n## ")
    by_module = {section.splitlines()[0].strip("`"): section for section in sections}
    seen: list[Any] = []
    for name in _public_modules() - by_module.keys():
        logger.warning(f"api.md has no section for {name}")
    with mock(NOT_IMPORTED):
        for name in [name for name in by_module if name.startswith("rummy_")]:
            by_module[name] += "".join(_entries(name, by_module[name], seen))
    return "\n## ".join([start, *by_module.values()])


def _public_modules() -> set[str]:
    """A package's docstring names them."""
    return {package.__name__ for package in PACKAGES} | {
        f"{package.__name__}.{module.name}"
        for package in PACKAGES
        for module in pkgutil.iter_modules(package.__path__)
        if f"`{module.name}`" in str(package.__doc__)
    }


def _entries(module_name: str, section: str, seen: list[Any]) -> Iterator[str]:
    """A constant, or a second name for something, has no docstring: the section must describe it."""
    module = importlib.import_module(module_name)
    yield f"\n```{{py:currentmodule}} {module_name}\n```\n"
    for name in sorted(module.__all__, key=str.lower):
        value = getattr(module, name)
        if value in seen or not (inspect.isclass(value) or inspect.isfunction(value)):
            if f"`{name}`" not in section:
                logger.warning(f"api.md does not describe {module_name}.{name}")
            continue
        seen.append(value)
        text = _docstring(value, f"{module_name}.{name}")
        if inspect.isclass(value):
            yield _directive("class", name + _signature(value), text + "".join(_members(value)), fence=5)
        else:
            yield _directive("function", name + _signature(value), text)


def _members(cls: type) -> Iterator[str]:
    """Leaves out what only overrides another library's method, and what a base class does not describe."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("rummy_")]
    inherited = {name for base in cls.__mro__ if base not in ours for name in vars(base)}
    members = {
        name: (base, member)
        for base in reversed(ours)
        if base.__name__ not in INTERNAL
        for name, member in vars(base).items()
        if not name.startswith("_") and name not in INTERNAL
    }
    for name, (base, member) in sorted(members.items()):
        is_property = isinstance(member, property | cached_property)
        if not (is_property or inspect.isfunction(getattr(member, "__func__", member))):
            continue
        if not member.__doc__ and (name in inherited or base is not cls):
            continue
        text = _docstring(member, f"{cls.__name__}.{name}")
        if is_property:
            yield _directive("property", name, text)
        else:
            kind = "classmethod" if isinstance(member, classmethod) else "method"
            yield _directive(kind, name + _signature(getattr(cls, name)), text)


def _directive(kind: str, heading: str, text: str, fence: int = 4) -> str:
    return f"\n{'`' * fence}{{py:{kind}}} {heading}\n\n{text}\n{'`' * fence}\n"


def _docstring(value: Any, name: str) -> str:
    text = inspect.cleandoc(value.__doc__ or "")
    if not text or text.startswith(f"{name.rpartition('.')[2]}("):  # What a dataclass makes up.
        logger.warning(f"{name} has no docstring")
    return re.sub(r"`docs/([\w/-]+\.md)`", r"[](\1)", text) + "\n"


def _signature(value: Any) -> str:
    """Names and defaults, with only those types that are short and public."""
    if inspect.isclass(value):
        if issubclass(value, Exception):
            return ""
        if not (dataclasses.is_dataclass(value) or issubclass(value, tuple | str)):
            value = value.__init__
    signature = inspect.signature(value)
    parameters = [
        parameter.replace(annotation=_readable(parameter.annotation))
        for name, parameter in signature.parameters.items()
        if name != "self" and not name.startswith("_")
    ]
    returns = signature.return_annotation
    returns = signature.empty if returns in (None, "None") else _readable(returns)
    text = str(signature.replace(parameters=parameters, return_annotation=returns))
    return text.replace("<factory>", "...")  # How Python prints a dataclass's `default_factory`.


class _Unquoted(str):
    def __repr__(self) -> str:
        return str(self)


def _readable(annotation: Any) -> Any:
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(r"(\w+\.)+|'", "", text).replace("BaseRules", "Rules")
    is_readable = len(text) <= LONGEST_TYPE and set(re.findall(r"\w+", text)) <= KNOWN_TYPES
    return _Unquoted(text) if is_readable else inspect.Parameter.empty
