"""Errors for bad input, and the checks that raise them."""

import difflib
import importlib.util
import os
import re
import reprlib
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause in one line."""


class IllegalMoveError(InputError):
    """A move that the rules do not allow here, or that is no action at all. Nothing was changed."""


# What a user's own code may end in. If `sys.exit(0)` got through, a failure would pass for success.
FAILURES = (Exception, SystemExit)

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 60


def short_repr(value: object) -> str:
    """A value as a message quotes it: on one line, and cut if it is long."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a number of {value.bit_length()} bits"
    return " ".join(_SHORT.repr(value).splitlines())


def printable(text: str) -> str:
    """A user's text with "?" for whatever could command a terminal, break a line or reverse other text."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]", "?", text)


def is_library(file: str) -> bool:
    """Whether code in this file is Python's, an installed package's or ours, and so not the user's."""
    ours = [sys.modules[name].__path__[0] for name in ("rummy_env", "rummy_agents") if name in sys.modules]
    starts = (*(folder + os.sep for folder in (sysconfig.get_path("stdlib"), *ours)), "<frozen")
    return f"{file}{os.sep}".startswith(starts) or bool(re.search(r"[/\\](site|dist)-packages\b", file))


def what_and_where(error: BaseException) -> str:
    """An error on one line, with the last line of the user's own code that it passed through."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [f" at {file}, line {line}" for file, line in frames if not is_library(file)]
    return printable(" ".join(f"{type(error).__name__}: {error}".split()) + "".join(places[-1:]))


def unknown(kind: str, name: object, known: Iterable[str], hint: str = "") -> InputError:
    """The error for an unknown name, with the nearest known one."""
    names, text = list(known), name if isinstance(name, str) else short_repr(name)
    nearest = difflib.get_close_matches(text[:100].lower(), names, n=1, cutoff=0.65)
    guess = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {short_repr(name)}.{guess} Known: {', '.join(names)}{hint}")


def spelled(name: Any, known: Iterable[str]) -> Any:
    """Our spelling of a key or a choice, if `name` differs only in letter case or hyphens; or else `name`."""
    names = list(known)
    if not isinstance(name, str) or name in names:
        return name
    return next((ours for ours in names if _folded(ours) == _folded(name)), name)


def _folded(name: object) -> object:
    return name.lower().replace("-", "_") if isinstance(name, str) else name


def spelled_keys(values: Mapping[Any, Any], known: Iterable[str]) -> dict[Any, Any]:
    names, clean = list(known), {}
    for key, value in values.items():
        require(spelled(key, names) not in clean, f"the key {short_repr(spelled(key, names))} appears twice")
        clean[spelled(key, names)] = value
    return clean


def one_of(name: str, value: object, known: Iterable[str]) -> str:
    """One of our own fixed choices, in its clean spelling."""
    names = list(known)
    if not isinstance(value, str) or (value := spelled(value, names)) not in names:
        raise unknown(name, value, names)
    return names[names.index(value)]  # A plain string, even for an enum's member or NumPy's.


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{name} must be a whole number, not {short_repr(value)}")
    number = int(value)
    if number < low or (high is not None and number > high):
        limits = f"{low:,} or more" if high is None else f"from {low:,} to {high:,}"
        raise InputError(f"{name} must be {limits}, not {short_repr(number)}")
    return number


def real_number(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high:  # type: ignore[operator]
        raise InputError(f"{name} must be a number from {low:,g} to {high:,g}, not {short_repr(value)}")
    return float(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {short_repr(value)}")
    return bool(value)


def require(condition: object, problem: str) -> None:
    if not condition:
        raise InputError(problem)


@contextmanager
def prefixed(what: str) -> Iterator[None]:
    """An `InputError` in this block says first `what` it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{what}: {error}") from None


class MissingExtraError(ImportError):
    """A feature needs an optional dependency. The message names the extra that brings it."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    for module in modules:
        try:
            found = importlib.util.find_spec(module) is not None
        except ImportError:
            found = False
        if not found:
            raise MissingExtraError(
                f"{purpose} needs {module}, which comes with the extra `{extra}` of rummy-env: "
                f'in its checkout, run pip install ".[{extra}]"'
            )
