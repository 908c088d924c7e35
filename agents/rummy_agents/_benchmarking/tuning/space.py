"""A search space: for each setting, a list of choices or a range."""

import json
import math
from functools import reduce
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from rummy_agents._support.schema import Schema
from rummy_agents._training.config import set_dotted
from rummy_env._support.checks import require, short_repr, spelled, unknown

Params = dict[str, Any]  # A value for each setting of a space, as Optuna stores it.

_DIGITS = 3


class _Range(Schema):
    low: float
    high: float
    log: bool = False


def corners(entry: Any) -> list[Any]:
    """Each choice, or both ends of a range: what a learner must accept."""
    if isinstance(entry, list):
        require(entry, "the list of choices is empty")
        return entry
    require(isinstance(entry, dict), f"expected a list of choices, or low and high, not {short_repr(entry)}")
    ends = _Range.checked(entry)
    require(ends.low < ends.high, f"the range from {ends.low:g} to {ends.high:g} is empty")
    require(ends.low > 0 or not ends.log, "a log range must lie above 0")
    is_whole = not any(isinstance(value, float) for value in entry.values())
    return [int(end) if is_whole else end for end in (ends.low, ends.high)]


def setting(settings: dict[str, Any], dotted: str) -> Any:
    return reduce(lambda values, key: values[spelled(key, values)], dotted.split("."), settings)


class Space:
    """`checked` has each setting's `corners` as a run would store them.

    `fractional` names the settings that take fractions, even between whole ends such as 0 and 1.
    """

    def __init__(self, entries: dict[str, Any], checked: dict[str, list[Any]], fractional: set[str]) -> None:
        self._entries, self._checked = entries, checked
        self.distributions = {
            name: _distribution(entries[name], name in fractional) for name in sorted(entries)
        }

    def rounded(self, drawn: Params) -> Params:
        return {name: _rounded(drawn[name], each) for name, each in self.distributions.items()}

    def start(self, values: dict[str, Any]) -> Params:
        """Known values for some of the settings."""
        for name, value in values.items():
            if name not in self.distributions:
                raise unknown("setting of the space", name, self.distributions)
            entry, ends = self._entries[name], self.distributions[name]
            if isinstance(ends, FloatDistribution | IntDistribution):
                kinds = (int, float) if isinstance(ends, FloatDistribution) else (int,)
                fits = type(value) in kinds and ends.low <= value <= ends.high
            else:
                fits = _label(value) in map(_label, entry)
            require(fits, f"{name}: {short_repr(value)} lies outside its space, {short_repr(entry)}")
        return {name: _label(value) for name, value in values.items()}

    def params_of(self, settings: dict[str, Any]) -> Params:
        """The values that a finished run with these settings had."""
        params = {name: setting(settings, name) for name in self.distributions}
        for name, choices in self._entries.items():
            if isinstance(choices, list):
                params[name] = _label(choices[self._checked[name].index(params[name])])
        return params

    def settings(self, fixed: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
        settings = dict(fixed)
        for name, entry in self._entries.items():
            value = params[name]
            if isinstance(entry, list):
                value = entry[[*map(_label, entry)].index(value)]
            set_dotted(settings, name, value)
        return settings


def _distribution(entry: Any, fractional: bool) -> BaseDistribution:
    if isinstance(entry, list):
        return CategoricalDistribution([*map(_label, entry)])
    (low, high), log = corners(entry), _Range.checked(entry).log
    kind: Any = FloatDistribution if fractional or isinstance(low, float) else IntDistribution
    return kind(low, high, log=log)


def _rounded(value: Any, ends: BaseDistribution) -> Any:
    """Three digits are what a paper would print, and so they are what is run. A narrow range gets more."""
    if not isinstance(ends, FloatDistribution):
        return value
    size = min(abs(value) or math.inf, (ends.high - ends.low) * 1.001)  # 1 - 0.9 is a little under 0.1.
    return min(max(round(value, _DIGITS - 1 - math.floor(math.log10(size))), ends.low), ends.high)


def _label(choice: Any) -> Any:
    """Optuna stores no list or mapping, so those go by their text."""
    return json.dumps(choice) if isinstance(choice, list | dict) else choice
