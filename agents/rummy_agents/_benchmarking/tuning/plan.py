"""A tuning's config, and the runs that each trial asks for."""

import inspect
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from pydantic import Field

from rummy_agents._benchmarking.comparing.plan import (
    MAX_ALGORITHMS,
    TUNING_SEEDS,
    Algorithm,
    Job,
    checked_algorithm,
    folder_name,
    plan_values,
    shipped_in,
)
from rummy_agents._benchmarking.learners import checked_settings, find_learner
from rummy_agents._benchmarking.learners.settings import SETTINGS
from rummy_agents._benchmarking.suites import TaskNames, tasks_named
from rummy_agents._benchmarking.tasks import Task
from rummy_agents._benchmarking.tuning.space import Space, corners
from rummy_agents._support.schema import Schema
from rummy_agents._training.config import config_values, set_dotted
from rummy_env._support.checks import InputError, require, spelled

VERSION = 1
MAX_TRIALS = 10_000
MAX_SEEDS = 100  # Of one trial, and of one finalist.


class _Searched(Algorithm):
    space: dict[str, Any] = Field(min_length=1, max_length=100)


class Plan(Schema):
    version: int = VERSION
    task: TaskNames
    steps: int | None = Field(None, ge=1, le=10**12)
    deals: int | None = Field(None, ge=1, le=10**8)
    trials: int = Field(20, ge=1, le=MAX_TRIALS)
    batch: int = Field(4, ge=1, le=1000)
    seeds: int = Field(1, ge=1, le=MAX_SEEDS)
    finalists: int = Field(3, ge=1, le=100)
    final_seeds: int = Field(2, ge=0, le=MAX_SEEDS)
    algorithms: dict[str, _Searched] = Field(min_length=1, max_length=MAX_ALGORITHMS)

    @property
    def tasks(self) -> list[Task]:
        """A task's deals follow from its name, so under another name it has other deals."""
        return [
            replace(t, name=f"{t.name}-tuning", steps=self.steps or t.steps, deals=self.deals or t.deals)
            for t in tasks_named(self.task)
        ]


@dataclass(frozen=True)
class Search:
    """One algorithm's part of a tuning."""

    plan: Plan
    name: str
    learner: Any
    fingerprint: dict[str, str]
    space: Space

    def settings(self, params: dict[str, Any]) -> dict[str, Any]:
        return self.space.settings(self.plan.algorithms[self.name].settings, params)

    def jobs(self, number: int, params: dict[str, Any], is_final: bool = False) -> list[Job]:
        """Each trial has seeds of its own, so that no one seed's luck leads the search."""
        plan, first = self.plan, TUNING_SEEDS.start + 2 * MAX_SEEDS * number + MAX_SEEDS * is_final
        tasks, trial = plan.tasks, f"{folder_name(self.name)}-trial-{number}"
        settings = checked_settings(self.learner, self.settings(params), min(task.steps for task in tasks))
        return [
            Job(task, self.name, self.learner, settings, self.fingerprint, seed, f"{trial}/{inner}")
            for seed in range(first, first + (plan.final_seeds if is_final else plan.seeds))
            for task in tasks
            for inner in [task.name if len(tasks) > 1 else ""]
        ]

    @property
    def terms(self) -> dict[str, Any]:
        """What a stored study must agree in, to be taken further."""
        plan, given = self.plan, self.plan.algorithms[self.name]
        job = Job(plan.tasks[0], self.name, self.learner, given.settings, {}, 0)
        terms = {key: job.identity[key] for key in ("learner", "settings")} | {"space": given.space}
        terms |= {key: [getattr(task, key) for task in plan.tasks] for key in ("steps", "deals")}
        terms = {"task": [task.name for task in plan.tasks]} | terms
        return json.loads(json.dumps(terms | {"seeds": plan.seeds, "batch": plan.batch}))


def plan_searches(source: Any, learners: Any, overrides: Mapping[str, Any]) -> list[Search]:
    values = config_values(source, shipped_in("tuning"))
    try:
        plan = Plan.checked(plan_values(values, learners, overrides, Plan))
        budget = min(task.steps for task in plan.tasks)
        return [_search(plan, name, budget) for name in plan.algorithms]
    except InputError as error:
        raise InputError(f"Bad tuning: {error}") from None


def _search(plan: Plan, name: str, budget: int) -> Search:
    """Every choice and every end of a range is put to the learner's own checks."""
    given, fractional = plan.algorithms[name], set()
    is_taken = spelled(name, SETTINGS) in SETTINGS or ":" in name
    require(
        not (is_taken and callable(given.learner)),
        f"{name}: in tuned.yaml this name would mean another learner than yours: choose another",
    )
    try:
        json.dumps(given.space, allow_nan=False)
        values = {key: corners(key, entry) for key, entry in given.space.items()}
    except (InputError, TypeError, ValueError) as error:
        raise InputError(f"{name}: {error}") from None
    first = dict(given.settings)
    for key, (value, *_) in values.items():
        require(key not in given.settings, f"{name}: {key} is both in its settings and in its space")
        set_dotted(first, key, value)
    _, learner, _, digests = checked_algorithm(name, given.model_copy(update={"settings": first}), budget)
    for key in values:
        for value in values[key]:
            set_dotted(settings := dict(first), key, value)
            try:
                checked = checked_settings(learner, settings, budget)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
        with suppress(KeyError):
            if isinstance(reduce(dict.__getitem__, key.split("."), checked), float):
                fractional.add(key)
    if digests:
        parameters = inspect.signature(find_learner(learner)).parameters.values()
        fractional |= {
            p.name for p in parameters if type(p.default) is float or p.annotation in (float, "float")
        }
    return Search(plan, name, learner, digests, Space(given.space, fractional))
