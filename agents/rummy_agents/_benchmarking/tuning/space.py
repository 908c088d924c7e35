"""A search space: for each setting, a list of choices or a range."""

import json
from typing import Any, Self

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from pydantic import model_validator

from rummy_agents._support.schema import Schema
from rummy_agents._training.config import set_dotted
from rummy_env._support.checks import InputError, require, shown

_DIGITS = 3


class _Range(Schema):
    low: float
    high: float
    log: bool = False

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        require(self.low < self.high, f"the range from {self.low:g} to {self.high:g} is empty")
        require(self.low > 0 or not self.log, "a log range must lie above 0")
        return self


def corners(name: str, entry: Any) -> list[Any]:
    """Each choice, or both ends of a range: what a learner must accept."""
    try:
        if isinstance(entry, list):
            require(entry, "the list of choices is empty")
            return entry
        require(isinstance(entry, dict), f"expected a list of choices, or low and high, not {shown(entry)}")
        ends = _Range.checked(entry)
    except InputError as error:
        raise InputError(f"space.{name}: {error}") from None
    is_whole = not any(isinstance(value, float) for value in entry.values())
    return [int(end) if is_whole else end for end in (ends.low, ends.high)]


class Space:
    """`fractional` names the settings that take fractions, even between whole ends such as 0 and 1."""

    def __init__(self, entries: dict[str, Any], fractional: set[str]) -> None:
        self._entries = entries
        self.distributions = {
            name: _distribution(name, entries[name], name in fractional) for name in sorted(entries)
        }

    def rounded(self, drawn: dict[str, Any]) -> dict[str, Any]:
        """Three digits are what a paper would print, and so they are what is run."""
        params = dict(drawn)
        for name, ends in self.distributions.items():
            if isinstance(ends, FloatDistribution):
                params[name] = min(max(float(f"{drawn[name]:.{_DIGITS}g}"), ends.low), ends.high)
        return params

    def settings(self, fixed: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
        settings = dict(fixed)
        for name, entry in self._entries.items():
            value = params[name]
            if isinstance(entry, list):
                value = entry[[*map(_label, entry)].index(value)]
            set_dotted(settings, name, value)
        return settings


def _distribution(name: str, entry: Any, fractional: bool) -> BaseDistribution:
    if isinstance(entry, list):
        return CategoricalDistribution([*map(_label, entry)])
    (low, high), log = corners(name, entry), _Range.checked(entry).log
    kind: Any = FloatDistribution if fractional or isinstance(low, float) else IntDistribution
    return kind(low, high, log=log)


def _label(choice: Any) -> Any:
    """Optuna stores no list or mapping, so those go by their text."""
    return json.dumps(choice) if isinstance(choice, list | dict) else choice
