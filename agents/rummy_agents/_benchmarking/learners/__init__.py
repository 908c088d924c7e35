"""A learner is called as `learner(trial, **settings)`, and yields its player as it improves."""

import inspect
from collections.abc import Mapping
from typing import Any

from rummy_agents._benchmarking.learners.settings import SETTINGS
from rummy_agents._benchmarking.trial import Learner
from rummy_agents._support.importing import import_attribute
from rummy_env._support.checks import InputError, require, shown, unknown


def find_learner(source: Any) -> Learner:
    """One of ours by name, `module:attribute`, or the function itself."""
    if isinstance(source, str):
        if source not in SETTINGS and ":" not in source:
            raise unknown("learner", source, SETTINGS, "; or module:attribute")
        source = import_attribute(
            f"{__name__}.{source.replace('-', '_')}:learn" if source in SETTINGS else source
        )
    require(callable(source), f"A learner is a function of a trial, not {shown(source)}")
    return source


def checked_settings(source: Any, settings: Mapping[str, Any], budget: int) -> dict[str, Any]:
    """Ours come back with every default written out. A user's must fit the function's parameters."""
    if isinstance(source, str) and source in SETTINGS:
        checked = SETTINGS[source].checked(dict(settings)).model_dump()
        update = checked["tables"] * checked["rollout"]
        require(update <= budget, f"tables times rollout is {update:,} steps, more than the task's budget")
        return checked
    try:
        inspect.signature(find_learner(source)).bind(None, **settings)
    except TypeError as error:
        raise InputError(f"it cannot be called as learner(trial, **settings): {error}") from None
    return dict(settings)
