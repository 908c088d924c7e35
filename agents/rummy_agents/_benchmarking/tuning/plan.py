"""A tuning's config, and the runs that each trial asks for."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rummy_agents._benchmarking.comparing.plan import (
    MAX_ALGORITHMS,
    TUNING_SEEDS,
    Algorithm,
    Job,
    first_job,
    folder_name,
    json_values,
    plan_values,
    runs_of,
    shipped_in,
)
from rummy_agents._benchmarking.learners import OUR_NAMES, find_learner, is_ours
from rummy_agents._benchmarking.suites import TaskNames, tasks_named
from rummy_agents._benchmarking.tasks import SelfPlayTask, Task
from rummy_agents._benchmarking.tuning.space import Params, Space, corners, setting
from rummy_agents._support.schema import Schema
from rummy_agents._training.config import config_values, set_dotted
from rummy_env._support.checks import prefixed, require, spelled

VERSION = 1
MAX_TRIALS = 10_000
MAX_SEEDS = 100  # Of one trial, and of one finalist.


def _listed(start: Any) -> Any:
    return [start] if isinstance(start, Mapping) else start


class _Searched(Algorithm):
    space: dict[str, Any] = Field(min_length=1, max_length=100)
    start: Annotated[list[dict[str, Any]], BeforeValidator(_listed)] = Field([], max_length=MAX_TRIALS)


class Plan(Schema):
    version: int = VERSION
    task: TaskNames
    steps: int | None = Field(None, ge=1, le=10**12)
    deals: int | None = Field(None, ge=1, le=10**8)
    exploiter_steps: int | None = Field(None, ge=0, le=10**12)
    trials: int = Field(20, ge=1, le=MAX_TRIALS)
    batch: int = Field(4, ge=1, le=1000)
    seeds: int = Field(1, ge=1, le=MAX_SEEDS)
    finalists: int = Field(3, ge=1, le=100)
    final_seeds: int = Field(2, ge=0, le=MAX_SEEDS)
    algorithms: dict[str, _Searched] = Field(min_length=1, max_length=MAX_ALGORITHMS)

    @property
    def tasks(self) -> list[Task]:
        return [*map(self._for_trials, tasks_named(self.task))]

    @property
    def sign(self) -> int:
        return self.tasks[0].sign

    def _for_trials(self, task: Task) -> Task:
        """A task's deals follow from its name, so under another name it has other deals."""
        steps, deals = self.steps or task.steps, self.deals or task.deals
        task = replace(task, name=f"{task.name}-tuning", steps=steps, deals=deals)
        if not isinstance(task, SelfPlayTask):
            return task
        if task.exploiter is None:  # Each point of an exact curve would cost as much as the score.
            return replace(task, deals=0, curve_points=1)
        steps = task.exploiter.steps if self.exploiter_steps is None else self.exploiter_steps
        return replace(task, exploiter=task.exploiter._replace(steps=steps))


@dataclass(frozen=True)
class Search:
    """One algorithm's part of a tuning."""

    plan: Plan
    first: Job  # It states the settings that every trial has.
    space: Space
    starts: list[Params]  # Known settings, which are tried before any are drawn.

    @property
    def name(self) -> str:
        return self.first.algorithm

    def settings(self, params: dict[str, Any]) -> dict[str, Any]:
        return self.space.settings(self.first.stated, params)

    def jobs(self, number: int, params: dict[str, Any], is_final: bool = False) -> list[Job]:
        """Each trial has seeds of its own, so that no one seed's luck leads the search."""
        plan, start = self.plan, TUNING_SEEDS.start + 2 * MAX_SEEDS * number + MAX_SEEDS * is_final
        seeds = range(start, start + (plan.final_seeds if is_final else plan.seeds))
        job = self.first._replace(stated=self.settings(params))
        return runs_of([job], plan.tasks, seeds, f"{folder_name(self.name)}-trial-{number}")

    @property
    def terms(self) -> dict[str, Any]:
        """What a stored study must agree in, to be taken further."""
        plan, given = self.plan, self.plan.algorithms[self.name]
        terms = {"task": [task.name for task in plan.tasks], "learner": self.first.identity["learner"]}
        terms |= {"settings": given.settings, "space": given.space}
        terms |= {key: [getattr(task, key) for task in plan.tasks] for key in ("steps", "deals")}
        terms |= {"exploiter_steps": plan.exploiter_steps} if plan.tasks[0].is_self_play else {}
        return json_values(terms | {"seeds": plan.seeds, "batch": plan.batch})


def plan_searches(source: Any, learners: Any, overrides: Mapping[str, Any]) -> list[Search]:
    values = config_values(source, shipped_in("tuning"))
    with prefixed("Bad tuning"):
        plan = Plan.checked(plan_values(values, learners, overrides, Plan))
        return [_search(plan, name, given) for name, given in plan.algorithms.items()]


def _search(plan: Plan, name: str, given: _Searched) -> Search:
    """Every choice and every end of a range is put to the learner's own checks."""
    is_taken = spelled(name, OUR_NAMES) in OUR_NAMES or ":" in name
    require(
        not (is_taken and callable(given.learner)),
        f"{name}: in tuned.yaml this name would mean another learner than yours: choose another",
    )
    first, values = first_job(name, given, plan.tasks[0]), {}
    some = dict(given.settings)
    for key, entry in given.space.items():
        with prefixed(f"{name}: space.{key}"):
            require(key not in given.settings, "it is both fixed in settings and searched in space")
            values[key] = corners(json_values(entry))
            set_dotted(some, key, values[key][0])
    checked: dict[str, list[Any]] = {key: [] for key in values}
    for key in values:
        for value in values[key]:
            set_dotted(settings := dict(some), key, value)
            job, *_ = runs_of([first._replace(stated=settings)], plan.tasks, [0])
            checked[key].append(setting(job.settings, key))
    fractional = {key for key in values if isinstance(checked[key][-1], float)}
    if not is_ours(first.learner):
        parameters = inspect.signature(find_learner(first.learner, first.task)).parameters.values()
        fractional |= {
            p.name for p in parameters if type(p.default) is float or p.annotation in (float, "float")
        }
    space = Space(given.space, checked, fractional)
    with prefixed(f"{name}: start"):
        return Search(plan, first, space, [*map(space.start, given.start)])
