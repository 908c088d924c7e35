"""A learner is called as `learner(trial, **settings)`, and yields its player as it improves."""

import inspect
from collections.abc import Mapping
from typing import Any

from rummy_agents._benchmarking.learners.self_play import settings as self_play
from rummy_agents._benchmarking.learners.settings import SETTINGS, Common
from rummy_agents._benchmarking.tasks import Task
from rummy_agents._benchmarking.trial import Learner
from rummy_agents._support.importing import import_attribute
from rummy_agents._support.schema import Schema
from rummy_agents._training.config import default_network
from rummy_env._support.checks import InputError, require, short_repr, unknown

OUR_NAMES = tuple(SETTINGS | self_play.SETTINGS)  # Each kind of task has a `ppo` of its own.


def is_ours(source: Any) -> bool:
    return isinstance(source, str) and source in OUR_NAMES


def find_learner(source: Any, task: Task) -> Learner:
    """One of ours by name, `module:attribute`, or the function itself."""
    if is_ours(source):
        _schema(source, task)
        source = f"{__name__}{'.self_play' * task.is_self_play}.{source.replace('-', '_')}:learn"
    if isinstance(source, str):
        if ":" not in source:
            raise unknown("learner", source, _ours_for(task), "; or module:attribute")
        source = import_attribute(source)
    require(callable(source), f"A learner is a function of a trial, not {short_repr(source)}")
    return source


def checked_settings(source: Any, settings: Mapping[str, Any], task: Task) -> dict[str, Any]:
    """Ours come back with every default written out. A user's must fit the function's parameters."""
    if is_ours(source):
        given = _schema(source, task).checked(dict(settings))
        checked = given.model_dump()
        if isinstance(given, Common) and "kind" not in given.network.model_fields_set:
            imitates = checked.get("imitation", {}).get("steps", 0) > 0
            checked["network"]["kind"] = default_network(task.rules, imitates)
        update = checked["tables"] * checked["rollout"]
        require(update <= task.steps, f"tables * rollout is {update:,} steps, more than the task's budget")
        return checked
    try:
        inspect.signature(find_learner(source, task)).bind(None, **settings)
    except TypeError as error:
        raise InputError(f"it cannot be called as learner(trial, **settings): {error}") from None
    return dict(settings)


def _ours_for(task: Task) -> dict[str, type[Schema]]:
    return self_play.SETTINGS if task.is_self_play else SETTINGS


def _schema(name: str, task: Task) -> type[Schema]:
    ours, kind = _ours_for(task), "against bots" if task.is_self_play else "of self-play"
    require(
        name in ours, f"it learns only in tasks {kind}. Our learners for {task.name} are {', '.join(ours)}"
    )
    return ours[name]
